#pragma once

#include <cstdint>

#include "proto/ids.h"

namespace townsfolk::host {

inline constexpr std::int64_t kTickUs = 1'000'000 / proto::kTicksPerSecond;

// Says when rounds are due. It makes up for a few late rounds, so that the average rate holds.
// After a longer delay, such as a suspension, the time is lost and the town continues at its normal
// rate.
class Pacer {
 public:
  static constexpr std::int64_t kCatchUpMaxUs = 3 * kTickUs;

  struct Start {
    std::int64_t due_us;
    // Real time before this round that will not be made up.
    std::int64_t lost_us;
  };

  explicit Pacer(std::int64_t now_us) : next_due_us_(now_us) {}

  std::int64_t next_due_us() const { return next_due_us_; }

  // Call when a round starts, which must not be before it is due.
  Start start_tick(std::int64_t now_us) {
    const std::int64_t late_us = now_us - next_due_us_;
    const Start start = late_us > kCatchUpMaxUs ? Start{now_us, late_us} : Start{next_due_us_, 0};
    next_due_us_ = start.due_us + kTickUs;
    return start;
  }

 private:
  std::int64_t next_due_us_;
};

}  // namespace townsfolk::host
