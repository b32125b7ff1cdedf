#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "cognition/learning/planner.h"

// Random goals for training and for evaluation.
namespace townsfolk::learning {

struct Trial {
  // The situation on the first morning, at home.
  Situation start;
  Bounds targets;
  Outlook outlook;
};

// Draws a random start, targets and outlook, with up to the rules' number of days.
Trial draw_trial(const Rules& rules, Random& random);
// Returns goals with the rules' full number of days, from a random stream that training never uses.
std::vector<Trial> unseen_trials(const Rules& rules, std::size_t count);

// Returns the mean final score when each move is the one with the best immediate score.
float greedy_score(const Rules& rules, std::span<const Trial> trials);
// Returns the mean final score when the planner chooses the moves.
float planned_score(const Rules& rules, const Policy& policy, std::size_t beam,
                    std::span<const Trial> trials);

}  // namespace townsfolk::learning
