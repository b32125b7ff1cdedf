#include "cognition/learning/day.h"

#include <algorithm>

namespace townsfolk::learning {

TypicalGeography::TypicalGeography(const Rules& rules) : places_(rules.places.size()) {
  for (const int minutes : rules.walk_minutes) {
    walks_.push_back({static_cast<Site>(walks_.size() % places_), minutes});
  }
}

std::span<const Geography::Walk> TypicalGeography::walks_from(Site site) {
  return std::span(walks_).subspan(site * places_, places_);
}

void list_moves(const Rules& rules, Geography& geography, const Situation& now,
                const Bounds& targets, std::vector<Move>& moves, const Outlook& outlook) {
  const float distance = rules.distance(now.attributes, targets);
  const auto add = [&](std::uint8_t activity, int leaves, int starts, int ends) -> Move& {
    Move& move = moves.emplace_back(
        Move{{static_cast<std::int16_t>(leaves), static_cast<std::int16_t>(starts),
              static_cast<std::int16_t>(ends), activity},
             now,
             activity == now.previous ? 0 : -rules.change_cost});
    move.after.minute = move.step.ends;
    move.after.previous = activity;
    return move;
  };
  const int step_ends = now.minute + rules.step_minutes();
  add(kWaiting, now.minute, now.minute, std::min(step_ends, rules.day_minutes));

  const std::span<const Geography::Walk> walks = geography.walks_from(now.site);
  for (std::size_t index = kWaiting + 1; index < rules.activities.size(); ++index) {
    const Activity& activity = rules.activities[index];
    const Geography::Walk& walk = walks[activity.place];
    // An NPC that would be early by less than a step leaves later.
    int starts = std::max(now.minute + walk.minutes, activity.opens);
    if (activity.limit != kNoLimit) {
      starts = outlook[now.day][activity.limit].first_start(starts, activity.minutes);
    }
    const int leaves = starts - walk.minutes;
    const int ends = starts + activity.minutes;
    if (leaves >= step_ends || ends > activity.closes || !activity.needs.admit(now.attributes)) {
      continue;
    }
    Move& move = add(index, leaves, starts, ends);
    move.after.site = walk.to;
    move.after.place = activity.place;
    rules.apply(activity.effects, move.after.attributes);
    move.score += distance - rules.distance(move.after.attributes, targets);
  }
}

float pass_night(const Rules& rules, const Bounds& targets, Situation& now, Site home) {
  const float distance = rules.distance(now.attributes, targets);
  now = {.attributes = now.attributes,
         .site = home,
         .days_left = now.days_left - 1,
         .day = now.day + 1};
  rules.apply(rules.overnight, now.attributes);
  return distance - rules.distance(now.attributes, targets);
}

}  // namespace townsfolk::learning
