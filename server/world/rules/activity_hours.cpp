#include "server/world/rules/activity_hours.h"

#include <algorithm>

#include "cognition/behaviour/code.h"

namespace townsfolk::world {
namespace {

bool limit_reads_npc(const World& world, const ActivityLimit& limit) {
  return limit.when != behaviour::kNoCondition &&
         world.program.code().conditions[limit.when].reads_npc;
}

bool limit_reads_clock(const World& world, const ActivityLimit& limit) {
  return limit.when != behaviour::kNoCondition &&
         std::ranges::any_of(world.program.code().conditions[limit.when].town_parts,
                             &behaviour::Condition::TownPart::reads_clock);
}

}  // namespace

learning::Hours ActivityHours::of(std::size_t limit, std::int64_t day, int clock_minutes) {
  constexpr std::int64_t kMinuteMs = 60'000;
  const ActivityLimit& rule = goals_.limits[limit];
  const learning::Activity& activity = goals_.rules.activities[goals_.rules.limited[limit]];
  const std::int64_t dawn_ms = goals_.moment_of(day, 0).ms;
  const schedule::Moment closing = goals_.moment_of(day, activity.closes);
  const bool reads_clock = limit_reads_clock(world_, rule);

  // The day is cut into pieces in which nothing that the condition reads can change.
  learning::Hours hours;
  schedule::Moment allowed_since = goals_.moment_of(day, activity.opens);
  for (schedule::Moment from = allowed_since; from < closing; ++work_) {
    const auto [date, changes] = world_.calendar.at(from);
    schedule::Moment until = std::min(changes, closing);
    if (reads_clock) {
      const std::int64_t piece_ms = clock_minutes * kMinuteMs;
      until.ms = std::min(until.ms, from.ms + piece_ms - (from.ms - dawn_ms) % piece_ms);
    }
    if ((rule.days >> date.weekday & 1) != 0 &&
        (rule.when == behaviour::kNoCondition || holds_(rule.when, {(from.ms + until.ms) / 2}))) {
      // Only whole minutes count.
      hours.add({static_cast<int>((allowed_since.ms - dawn_ms + kMinuteMs - 1) / kMinuteMs),
                 static_cast<int>((until.ms - dawn_ms) / kMinuteMs)});
    } else {
      allowed_since = until;
    }
    from = until;
  }
  hours.fit_to(activity);
  return hours;
}

learning::DayHours ActivityHours::on(std::int64_t day, int clock_minutes) {
  learning::DayHours hours;
  for (std::size_t limit = 0; limit < goals_.limits.size(); ++limit) {
    if (limit_reads_npc(world_, goals_.limits[limit])) {
      hours.push_back(of(limit, day, clock_minutes));
      continue;
    }
    const auto [known, fresh] = shared_.try_emplace({limit, day, clock_minutes});
    if (fresh) known->second = of(limit, day, clock_minutes);
    hours.push_back(known->second);
  }
  return hours;
}

learning::Outlook ActivityHours::outlook(std::int64_t day, int days_left) {
  if (goals_.limits.empty()) return {};
  const int days = std::min(std::max(days_left, learning::kWorkDaysAhead), goals_.policy->days);
  learning::Outlook outlook{on(day)};
  for (int ahead = 1; ahead < days; ++ahead) outlook.push_back(on(day + ahead, kRoughMinutes));
  return outlook;
}

}  // namespace townsfolk::world
