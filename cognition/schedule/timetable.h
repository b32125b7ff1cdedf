#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cognition/schedule/calendar.h"

namespace townsfolk::schedule {

// A set of weekdays. Bit 0 is Monday.
using Weekdays = std::uint8_t;
inline constexpr Weekdays kEveryDay = 0x7f;

struct RowTime {
  std::int32_t time_s = 0;
  Weekdays days = kEveryDay;
  // Each NPC's own time is up to this much later, or earlier if this is negative.
  std::int32_t spread_s = 0;
  // `days` are this much later than the days that were written, because the time passes midnight.
  int days_later = 0;
};

// The clock time and the days on which a written time falls. Friday's 24:00 is Saturday's 00:00.
RowTime weekly_time(TimeOfDay time, Weekdays written_days, Sun sun);

// The rows of a schedule, repeated every week. Each occurrence of a row is a turn. Turns are
// numbered through all time, so the one after `turn` is always `turn + 1`.
class Timetable {
 public:
  Timetable() = default;
  // Needs one row or more. Of two rows at one time on one day, the second takes effect.
  Timetable(std::span<const RowTime> rows, int weekday_of_day_one);

  // `lateness` in [0, 1) is the NPC's own share of each spread. A spread stops short of the
  // neighbouring row, so everyone meets the rows in the same order.
  Moment start_of(std::int64_t turn, float lateness) const;
  std::int64_t turn_at(Moment now, float lateness) const;
  // Returns the turn's index in the rows that the constructor was given.
  std::uint32_t row_of(std::int64_t turn) const { return entry(turn).row; }
  std::int64_t turns_per_week() const { return std::ssize(week_); }
  // Returns the turn's spread, after it was shortened to fit between its neighbours.
  std::int32_t spread_s(std::int64_t turn) const { return entry(turn).spread_s; }

 private:
  struct Entry {
    std::int32_t week_s;
    std::int32_t spread_s;
    std::uint32_t row;
  };

  const Entry& entry(std::int64_t turn) const {
    return week_[floor_remainder(turn, turns_per_week())];
  }
  void fit_spreads();

  std::vector<Entry> week_;
};

}  // namespace townsfolk::schedule
