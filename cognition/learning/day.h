#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cognition/learning/rules.h"

// A day as a problem of decisions: what may be done next, and what comes of it.
namespace townsfolk::learning {

// Progress that is a night further off counts this much, so that nobody puts a goal off.
inline constexpr float kNightDiscount = 0.9F;

// A point on the ground, in a Geography's own terms. One place of the rules, such as "a stall", may
// be many sites.
using Site = std::uint32_t;

class Geography {
 public:
  struct Walk {
    // Longer than any day, for where there is no way.
    static constexpr int kNeverMinutes = 10'000;

    Site to = 0;
    int minutes = 0;
  };

  virtual ~Geography() = default;
  // To each place of the rules. Valid until the next call.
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
  // Counting this one.
  std::int32_t days_left = 1;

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
  // Progress towards the targets, less the cost of a change.
  float score = 0;
};

// Appends each move that the rules allow, in order of activity. The day must not be over.
void list_moves(const Rules& rules, Geography& geography, const Situation& now,
                const Bounds& targets, std::vector<Move>& moves);

inline bool is_nightfall(const Rules& rules, const Situation& now) {
  return now.minute >= rules.day_minutes;
}

// Takes a situation at nightfall to the next morning, at home. Gives the progress made meanwhile.
float pass_night(const Rules& rules, const Bounds& targets, Situation& now, Site home = kHomePlace);

}  // namespace townsfolk::learning
