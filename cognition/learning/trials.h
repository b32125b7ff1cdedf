#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "cognition/learning/planner.h"

// Random goals, to learn from and to be judged by.
namespace townsfolk::learning {

struct Trial {
  // A morning, at home.
  Situation start;
  Bounds targets;
};

// Any start, any kind of target, and up to the rules' days.
Trial draw_trial(const Rules& rules, Random& random);
// Goals of the rules' full days, from a stream that training never draws on.
std::vector<Trial> unseen_trials(const Rules& rules, std::size_t count);

// Each gives the mean score at the last nightfall. Greedy takes the move that scores most at once.
float greedy_score(const Rules& rules, std::span<const Trial> trials);
float planned_score(const Rules& rules, const Policy& policy, std::size_t beam,
                    std::span<const Trial> trials);

}  // namespace townsfolk::learning
