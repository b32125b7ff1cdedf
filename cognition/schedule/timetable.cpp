#include "cognition/schedule/timetable.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace townsfolk::schedule {
namespace {

constexpr std::int64_t kMsPerWeek = kDaysPerWeek * kMsPerDay;

Weekdays shift_days(Weekdays days, int by_days) {
  const int shifted = days << floor_remainder(by_days, kDaysPerWeek);
  return static_cast<Weekdays>((shifted | shifted >> kDaysPerWeek) & kEveryDay);
}

// Shortens the jitter, and then the spread, until their sum is from `least_s` to `most_s`.
void shorten(Timetable::Candidate& candidate, std::int32_t least_s, std::int32_t most_s) {
  const std::int32_t both_s = std::clamp(candidate.spread_s + candidate.jitter_s, least_s, most_s);
  candidate.spread_s = std::clamp(candidate.spread_s, least_s, most_s);
  candidate.jitter_s = both_s - candidate.spread_s;
}

}  // namespace

RowTime weekly_time(TimeOfDay time, Weekdays written_days, Sun sun) {
  const int days_later = time.days_later(sun);
  return {time.seconds(sun), shift_days(written_days, days_later), 0, days_later};
}

Timetable::Timetable(std::span<const RowTime> rows, int weekday_of_day_one) {
  std::vector<std::pair<std::int32_t, std::uint32_t>> firings;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    for (int day = 0; day < kDaysPerWeek; ++day) {
      if ((rows[row].days >> (day + weekday_of_day_one) % kDaysPerWeek & 1) == 0) continue;
      firings.emplace_back(day * kSecondsPerDay + rows[row].time_s, row);
    }
  }
  std::ranges::sort(firings);
  for (const auto& [week_s, row] : firings) {
    const bool stands_in = !week_.empty() && week_.back().week_s == week_s &&
                           rows[candidates_.back().row].may_be_skipped;
    if (!stands_in) week_.push_back({week_s, static_cast<std::uint32_t>(candidates_.size()), 0});
    ++week_.back().count;
    candidates_.push_back({row, rows[row].spread_s, rows[row].jitter_s});
  }
  fit_spreads();
}

void Timetable::fit_spreads() {
  const auto candidates_of = [&](std::int64_t turn) {
    return std::span(candidates_).subspan(entry(turn).first, entry(turn).count);
  };
  for (std::int64_t turn = 0; turn < turns_per_week(); ++turn) {
    const auto gap_s =
        static_cast<std::int32_t>((written_time(turn + 1).ms - written_time(turn).ms) / 1000);
    std::int32_t latest_s = 0;
    for (Candidate& first : candidates_of(turn)) {
      shorten(first, INT32_MIN, gap_s);
      latest_s = std::max(latest_s, first.spread_s + first.jitter_s);
    }
    for (Candidate& second : candidates_of(turn + 1)) shorten(second, latest_s - gap_s, INT32_MAX);
  }
}

Moment Timetable::written_time(std::int64_t turn) const {
  return {floor_divide(turn, turns_per_week()) * kMsPerWeek +
          std::int64_t{entry(turn).week_s} * 1000};
}

Moment Timetable::start_of(std::int64_t turn, const Candidate& candidate, Lateness lateness) const {
  constexpr std::uint64_t kUse = purpose("jitter");
  const Moment written = written_time(turn);
  Moment start{written.ms +
               static_cast<std::int64_t>(1000.0 * lateness.share * candidate.spread_s)};
  if (candidate.jitter_s == 0 || lateness.jitter_key == 0) return start;
  // The draw is keyed by the time, so that an edit of another row does not change it.
  Random random(lateness.jitter_key, static_cast<std::uint64_t>(written.ms), kUse);
  start.ms += static_cast<std::int64_t>(1000.0 * random.unit() * candidate.jitter_s);
  return start;
}

Moment Timetable::start_of(std::int64_t turn, Lateness lateness) const {
  Moment earliest{INT64_MAX};
  for (const Candidate& candidate : candidates(turn)) {
    earliest = std::min(earliest, start_of(turn, candidate, lateness));
  }
  return earliest;
}

std::int64_t Timetable::turn_at(Moment now, Lateness lateness) const {
  const std::int64_t week_s = floor_remainder(now.ms, kMsPerWeek) / 1000;
  const auto later = std::ranges::upper_bound(week_, week_s, {}, &Entry::week_s);
  const std::int64_t turn =
      floor_divide(now.ms, kMsPerWeek) * turns_per_week() + (later - week_.begin()) - 1;
  if (start_of(turn + 1, lateness) <= now) return turn + 1;
  return start_of(turn, lateness) <= now ? turn : turn - 1;
}

}  // namespace townsfolk::schedule
