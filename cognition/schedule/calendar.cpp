#include "cognition/schedule/calendar.h"

namespace townsfolk::schedule {

// Whole days are split off first in both directions, so the products cannot overflow.

Moment Calendar::at(std::int64_t tick) const {
  const std::int64_t ticks = tick - base_tick_;
  return {base_.ms + floor_divide(ticks, ticks_per_day_) * kMsPerDay +
          floor_remainder(ticks, ticks_per_day_) * kMsPerDay / ticks_per_day_};
}

std::int64_t Calendar::first_tick_at_or_after(Moment moment) const {
  const std::int64_t ms = moment.ms - base_.ms;
  return base_tick_ + floor_divide(ms, kMsPerDay) * ticks_per_day_ +
         (floor_remainder(ms, kMsPerDay) * ticks_per_day_ + kMsPerDay - 1) / kMsPerDay;
}

}  // namespace townsfolk::schedule
