#pragma once

#include <cstdint>

#include "proto/ids.h"

namespace townsfolk::app {

inline constexpr std::int64_t kTickUs = 1'000'000 / proto::kTicksPerSecond;

// Says when ticks are due. It makes up for a few late ticks, so that the rate holds on average;
// time lost beyond that, as in a suspension, is let go, and the town goes on in ordinary steps.
class Pacer {
 public:
  static constexpr std::int64_t kCatchUpMaxUs = 3 * kTickUs;

  struct Start {
    std::int64_t due_us;
    std::int64_t let_go_us;
  };

  explicit Pacer(std::int64_t now_us) : next_due_us_(now_us) {}

  std::int64_t next_due_us() const { return next_due_us_; }

  // Call as a tick starts, no sooner than it is due.
  Start start_tick(std::int64_t now_us) {
    const std::int64_t late_us = now_us - next_due_us_;
    const Start start = late_us > kCatchUpMaxUs ? Start{now_us, late_us} : Start{next_due_us_, 0};
    next_due_us_ = start.due_us + kTickUs;
    return start;
  }

 private:
  std::int64_t next_due_us_;
};

}  // namespace townsfolk::app
