#pragma once

#include <cstdint>

#include "cognition/schedule/time_text.h"

namespace townsfolk::schedule {

inline constexpr std::int64_t kMsPerDay = std::int64_t{kSecondsPerDay} * 1000;

constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t by) {
  return value / by - (value % by < 0 ? 1 : 0);
}

constexpr std::int64_t floor_remainder(std::int64_t value, std::int64_t by) {
  return value - floor_divide(value, by) * by;
}

// A moment of the calendar, in game milliseconds from the midnight that starts day 1.
struct Moment {
  std::int64_t ms = 0;

  static constexpr Moment on(std::int64_t day, std::int32_t time_s) {
    return {(day - 1) * kMsPerDay + std::int64_t{time_s} * 1000};
  }
  constexpr std::int64_t day() const { return floor_divide(ms, kMsPerDay) + 1; }
  constexpr std::int32_t time_ms() const {
    return static_cast<std::int32_t>(floor_remainder(ms, kMsPerDay));
  }
  constexpr std::int32_t time_s() const { return time_ms() / 1000; }
  auto operator<=>(const Moment&) const = default;
};

// Maps ticks to the calendar in whole numbers, so that day 1,000 is as exact as day 1.
class Calendar {
 public:
  Calendar(Moment start, std::int64_t ticks_per_day)
      : base_(start), ticks_per_day_(ticks_per_day) {}

  Moment at(std::int64_t tick) const;
  std::int64_t first_tick_at_or_after(Moment moment) const;
  std::int64_t ticks_per_day() const { return ticks_per_day_; }

  // From `tick` on, the calendar runs from `moment`.
  void set(std::int64_t tick, Moment moment) {
    base_tick_ = tick;
    base_ = moment;
  }

 private:
  Moment base_;
  std::int64_t base_tick_ = 0;
  std::int64_t ticks_per_day_;
};

}  // namespace townsfolk::schedule
