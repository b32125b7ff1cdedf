#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/scenario/tests/expectation.h"

namespace townsfolk::scenario {

// Follows the clock of a run, to tell which parts of an expectation's window the run left out.
class Coverage {
 public:
  // The window must outlive this object.
  Coverage(const Window& window, const world::Clock& clock)
      : window_(window), tick_ms_(schedule::kMsPerDay / clock.ticks_per_day + 1) {}

  // Call it at the start, and after each tick.
  void add(schedule::Moment now);

  // Whether the clock was ever in the window of that day.
  bool touches(std::int64_t day) const;
  // Gives the cause and the remedy if the run left out a time that was written, or an empty text.
  std::string why_incomplete() const;

 private:
  // Times count from the start of the window of day 1. `last` is included.
  struct Span {
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  std::vector<Span> parts_of_windows(std::optional<std::int64_t> only_day) const;
  std::optional<std::int64_t> first_gap_ms(std::optional<std::int64_t> only_day) const;
  std::optional<std::int64_t> day_jumped_over() const;

  const Window& window_;
  std::int64_t tick_ms_;
  // Each jump of the clock starts another.
  std::vector<Span> spans_;
};

}  // namespace townsfolk::scenario
