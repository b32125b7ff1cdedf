#include "cognition/schedule/timetable.h"

#include <algorithm>

namespace townsfolk::schedule {
namespace {

constexpr std::int64_t kMsPerWeek = kDaysPerWeek * kMsPerDay;

Weekdays shift_days(Weekdays days, int by_days) {
  const int shifted = days << floor_remainder(by_days, kDaysPerWeek);
  return static_cast<Weekdays>((shifted | shifted >> kDaysPerWeek) & kEveryDay);
}

}  // namespace

RowTime weekly_time(TimeOfDay time, Weekdays written_days, Sun sun) {
  const int days_later = time.days_later(sun);
  return {time.seconds(sun), shift_days(written_days, days_later), 0, days_later};
}

Timetable::Timetable(std::span<const RowTime> rows, int weekday_of_day_one) {
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    for (int day = 0; day < kDaysPerWeek; ++day) {
      if ((rows[row].days >> (day + weekday_of_day_one) % kDaysPerWeek & 1) == 0) continue;
      week_.push_back({day * kSecondsPerDay + rows[row].time_s, rows[row].spread_s, row});
    }
  }
  std::ranges::stable_sort(week_, {}, &Entry::week_s);
  fit_spreads();
}

void Timetable::fit_spreads() {
  for (std::int64_t turn = 0; turn < turns_per_week(); ++turn) {
    const auto gap_s =
        static_cast<std::int32_t>((start_of(turn + 1, 0).ms - start_of(turn, 0).ms) / 1000);
    Entry& first = week_[turn];
    Entry& second = week_[(turn + 1) % turns_per_week()];
    first.spread_s = std::min(first.spread_s, gap_s);
    second.spread_s = std::max(second.spread_s, std::max(first.spread_s, 0) - gap_s);
  }
}

Moment Timetable::start_of(std::int64_t turn, float lateness) const {
  const Entry& fired = entry(turn);
  return {floor_divide(turn, turns_per_week()) * kMsPerWeek + std::int64_t{fired.week_s} * 1000 +
          static_cast<std::int64_t>(1000.0 * lateness * fired.spread_s)};
}

std::int64_t Timetable::turn_at(Moment now, float lateness) const {
  const std::int64_t week_s = floor_remainder(now.ms, kMsPerWeek) / 1000;
  const auto later = std::ranges::upper_bound(week_, week_s, {}, &Entry::week_s);
  const std::int64_t turn =
      floor_divide(now.ms, kMsPerWeek) * turns_per_week() + (later - week_.begin()) - 1;
  if (start_of(turn + 1, lateness) <= now) return turn + 1;
  return start_of(turn, lateness) <= now ? turn : turn - 1;
}

}  // namespace townsfolk::schedule
