#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cognition/learning/outlook.h"

// A day as a decision problem: which moves are allowed next, and what each move leads to.
namespace townsfolk::learning {

// The discount on progress for each night that it lies ahead, so that no NPC postpones its goal.
inline constexpr float kNightDiscount = 0.9F;

// A point on the ground, numbered by a Geography. One place in the rules, such as "a stall", may
// have many sites.
using Site = std::uint32_t;

class Geography {
 public:
  struct Walk {
    // The length of a walk that has no route. It is longer than any day.
    static constexpr int kNeverMinutes = 10'000;

    Site to = 0;
    int minutes = 0;
  };

  virtual ~Geography() = default;
  // Returns the walk from this site to each place in the rules. Valid until the next call.
  virtual std::span<const Walk> walks_from(Site site) = 0;
};

// Each place is one site, and walks take their typical time.
class TypicalGeography final : public Geography {
 public:
  explicit TypicalGeography(const Rules& rules);
  std::span<const Walk> walks_from(Site site) override;

 private:
  std::size_t places_;
  std::vector<Walk> walks_;
};

struct Situation {
  Amounts attributes{};
  Site site = 0;
  std::int16_t minute = 0;
  std::uint8_t place = kHomePlace;
  std::uint8_t previous = kWaiting;
  // The days until the goal is due, including today.
  std::int32_t days_left = 1;
  // The index of today in the Outlook.
  std::int32_t day = 0;

  bool operator==(const Situation&) const = default;
};

// One activity, done once.
struct Step {
  std::int16_t leaves = 0;
  std::int16_t starts = 0;
  std::int16_t ends = 0;
  std::uint8_t activity = kWaiting;

  bool operator==(const Step&) const = default;
};

struct Move {
  Step step;
  Situation after;
  // The progress towards the targets, minus the cost of a change of activity.
  float score = 0;
};

// Appends each move that the rules allow, in order of activity. The day must not be over. The
// outlook must hold today, if the rules have a limited activity.
void list_moves(const Rules& rules, Geography& geography, const Situation& now,
                const Bounds& targets, std::vector<Move>& moves, const Outlook& outlook = {});

inline bool is_nightfall(const Rules& rules, const Situation& now) {
  return now.minute >= rules.day_minutes;
}

// Advances a situation from nightfall to the next morning, at home. Returns the progress made
// overnight.
float pass_night(const Rules& rules, const Bounds& targets, Situation& now, Site home = kHomePlace);

}  // namespace townsfolk::learning
