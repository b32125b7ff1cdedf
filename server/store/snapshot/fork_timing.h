#pragma once

#include <cstdint>

namespace townsfolk::store {

// Delays a fork by a few ticks, to find a short tick. Some ticks are much longer than others.
class ForkTiming {
 public:
  // Call it after each tick while a save is due. `last_fork_us` is 0 until a fork has been timed.
  bool allows(std::int64_t tick_us, std::int64_t last_fork_us) {
    const bool fits = tick_us + (last_fork_us > 0 ? last_fork_us : kFirstForkUs) <= kTogetherMaxUs;
    if (!fits && ++ticks_waited_ <= kWaitTicksMax) return false;
    ticks_waited_ = 0;
    return true;
  }

 private:
  static constexpr std::int64_t kFirstForkUs = 20'000;
  static constexpr std::int64_t kTogetherMaxUs = 35'000;
  static constexpr int kWaitTicksMax = 3;

  int ticks_waited_ = 0;
};

}  // namespace townsfolk::store
