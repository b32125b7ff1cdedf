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
  // As `spread_s`, but drawn again each day. It has the same sign.
  std::int32_t jitter_s = 0;
  // The row may not fire, so the next row at the same time stands in for it.
  bool may_be_skipped = false;
};

// The clock time and the days on which a written time falls. Friday's 24:00 is Saturday's 00:00.
RowTime weekly_time(TimeOfDay time, Weekdays written_days, Sun sun);

// What makes one NPC's times its own.
struct Lateness {
  // Its share, in [0, 1), of each spread.
  float share = 0;
  // Keys its draws of jitter. With 0, it has no jitter.
  std::uint64_t jitter_key = 0;
};

// The rows of a schedule, repeated every week. Each time at which a row may fire is a turn. Turns
// are numbered through all time, so the one after `turn` is always `turn + 1`.
class Timetable {
 public:
  // A row that may fire at a turn. Its spread and jitter are shortened to fit between the
  // neighbouring turns, so everyone meets the turns in the same order.
  struct Candidate {
    // An index into the rows that the constructor was given.
    std::uint32_t row = 0;
    std::int32_t spread_s = 0;
    std::int32_t jitter_s = 0;
  };

  Timetable() = default;
  // Needs one row or more. Of two rows at one time on one day, the second takes effect, unless the
  // first may be skipped: then they share a turn.
  Timetable(std::span<const RowTime> rows, int weekday_of_day_one);

  // In the order of the rows.
  std::span<const Candidate> candidates(std::int64_t turn) const {
    return std::span(candidates_).subspan(entry(turn).first, entry(turn).count);
  }
  // Gives the row of the first candidate.
  std::uint32_t row_of(std::int64_t turn) const { return candidates_[entry(turn).first].row; }

  Moment written_time(std::int64_t turn) const;
  Moment start_of(std::int64_t turn, const Candidate& candidate, Lateness lateness) const;
  // Gives the earliest start of the turn's candidates.
  Moment start_of(std::int64_t turn, Lateness lateness) const;
  std::int64_t turn_at(Moment now, Lateness lateness) const;

  std::int64_t turns_per_week() const { return std::ssize(week_); }

 private:
  struct Entry {
    std::int32_t week_s;
    // A range of `candidates_`.
    std::uint32_t first;
    std::uint32_t count;
  };

  const Entry& entry(std::int64_t turn) const {
    return week_[floor_remainder(turn, turns_per_week())];
  }
  void fit_spreads();

  std::vector<Entry> week_;
  std::vector<Candidate> candidates_;
};

}  // namespace townsfolk::schedule
