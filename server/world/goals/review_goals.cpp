#include <fmt/core.h>

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "server/world/goals/goal_loader.h"
#include "server/world/rules/activity_hours.h"
#include "server/world/rules/first_conditions.h"

namespace townsfolk::world {
namespace {

using learning::to_value;

// The range that each attribute can ever reach, for some NPC.
class Reach {
 public:
  explicit Reach(const GoalRules& goals) : rules_(goals.rules) {
    for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
      spans_[i] = {rules_.attributes[i].most, rules_.attributes[i].least};
      for (const GoalEntry& entry : goals.entries) {
        spans_[i].least = std::min(spans_[i].least, entry.start[i].least);
        spans_[i].most = std::max(spans_[i].most, entry.start[i].most);
      }
    }
  }

  // Which way the attribute would have to move for the activity: 1, -1, or 0 if it need not.
  int lack(const learning::Activity& activity, std::size_t attribute) const {
    if (activity.needs.low[attribute] > spans_[attribute].most) return 1;
    return activity.needs.high[attribute] < spans_[attribute].least ? -1 : 0;
  }

  void extend(std::size_t attribute, int direction) {
    if (direction > 0) spans_[attribute].most = rules_.attributes[attribute].most;
    if (direction < 0) spans_[attribute].least = rules_.attributes[attribute].least;
  }

  // Extends the ranges by the overnight effects, and by every activity that is or becomes possible.
  void spread() {
    const std::size_t count = rules_.attributes.size();
    for (std::size_t i = 0; i < count; ++i) extend(i, rules_.overnight[i]);
    for (std::size_t round = 0; round < 2 * count; ++round) {
      for (const learning::Activity& activity : rules_.activities) {
        bool possible = true;
        for (std::size_t i = 0; i < count; ++i) possible = possible && lack(activity, i) == 0;
        for (std::size_t i = 0; possible && i < count; ++i) extend(i, activity.effects[i]);
      }
    }
  }

 private:
  const learning::Rules& rules_;
  std::array<AmountRange, learning::kAttributesMax> spans_{};
};

bool anything_moves(const learning::Rules& rules, std::size_t attribute, int direction) {
  return direction * rules.overnight[attribute] > 0 ||
         std::ranges::any_of(rules.activities, [&](const learning::Activity& activity) {
           return direction * activity.effects[attribute] > 0;
         });
}

std::string_view verb_for(int direction) { return direction > 0 ? "raises" : "lowers"; }

// Calls `found` for each need that is out of reach, once for an activity of several places.
template <typename Found>
void for_each_lack(const World& world, const GoalRules& goals, const Reach& reach,
                   const Found& found) {
  const learning::Rules& rules = goals.rules;
  for (std::size_t index = 1; index < rules.activities.size(); ++index) {
    const learning::Activity& activity = rules.activities[index];
    if (index > 1 && activity.name == rules.activities[index - 1].name) continue;
    for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
      const int direction = reach.lack(activity, i);
      if (direction == 0) continue;
      found(world.schedules[goals.pattern].rows[index].written_at, i, direction,
            fmt::format("{} needs {} at {} {}, which nobody starts with", quote(activity.name),
                        quote(rules.attributes[i].name), direction > 0 ? "least" : "most",
                        to_value(direction > 0 ? activity.needs.low[i] : activity.needs.high[i])));
    }
  }
}

// Calls `found` for each target that no NPC of its entry starts at.
template <typename Found>
void for_each_distant_target(const GoalRules& goals, const Found& found) {
  for (const GoalEntry& entry : goals.entries) {
    for (std::size_t i = 0; i < goals.rules.attributes.size(); ++i) {
      const TargetRule& target = entry.targets[i];
      const std::optional<AmountRange>& upper = target.exact ? target.at_least : target.at_most;
      const bool above = target.at_least && target.at_least->least > entry.start[i].most;
      const bool below = upper && upper->most < entry.start[i].least;
      if (above || below) found(target.written_at, i, above ? 1 : -1);
    }
  }
}

void review_targets(const GoalRules& goals, const YamlReader& read) {
  for_each_distant_target(goals, [&](Position at, std::size_t attribute, int direction) {
    if (anything_moves(goals.rules, attribute, direction)) return;
    read.warning(at,
                 fmt::format("this target cannot be reached, since nothing {} {}; give an "
                             "activity that effect",
                             verb_for(direction), quote(goals.rules.attributes[attribute].name)));
  });
}

constexpr std::int64_t kReviewedDays = 3650;

bool reads_variable(const behaviour::Expression& expression) {
  return expression.kind == behaviour::Expression::Kind::kVariable ||
         std::ranges::any_of(expression.items, reads_variable);
}

// A condition that reads an attribute or a town value may come true at any time.
bool may_be_allowed(const World& world, std::size_t limit) {
  constexpr int kClockMinutes = 5;
  const behaviour::ConditionId when = world.goals->limits[limit].when;
  if (when != behaviour::kNoCondition &&
      reads_variable(world.program.code().conditions[when].expression)) {
    return true;
  }
  FirstConditions conditions(world);
  ActivityHours hours(world, std::bind_front(&FirstConditions::holds, &conditions));
  for (std::int64_t day = 1; day <= kReviewedDays; ++day) {
    if (!hours.of(limit, day, kClockMinutes).spans().empty()) return true;
  }
  return false;
}

}  // namespace

void review_needs(const World& world, const GoalRules& goals, const YamlReader& read) {
  if (goals.entries.empty()) return;
  review_targets(goals, read);
  Reach reach(goals);
  // A value that no rule gives may be meant to come from a tree or the director, such as a licence.
  Reach granted = reach;
  for_each_lack(world, goals, reach,
                [&](Position at, std::size_t attribute, int direction, const std::string& need) {
                  if (anything_moves(goals.rules, attribute, direction)) return;
                  granted.extend(attribute, direction);
                  read.warning(at, fmt::format("{} and nothing {}, so only a tree or the director "
                                               "can open it; give an activity that effect",
                                               need, verb_for(direction)));
                });
  granted.spread();
  for_each_lack(
      world, goals, granted,
      [&](Position at, std::size_t /*attribute*/, int direction, const std::string& need) {
        read.error(at, fmt::format("{}, and all that {} it has needs that can never be "
                                   "met; ease a need, or change a 'start'",
                                   need, verb_for(direction)));
      });
}

void review_limits(const World& world, const GoalRules& goals, const YamlReader& read) {
  // The rules without the effects of the activities that are never allowed.
  learning::Rules usable = goals.rules;
  for (std::size_t limit = 0; limit < goals.limits.size(); ++limit) {
    if (may_be_allowed(world, limit)) continue;
    const std::size_t index = usable.limited[limit];
    read.warning(world.schedules[goals.pattern].rows[index].written_at,
                 fmt::format("{} is never allowed for as long as it lasts, in the first {} days; "
                             "change its 'days', 'when', 'open' or 'close'",
                             quote(usable.activities[index].name), kReviewedDays));
    for (learning::Activity& activity : usable.activities) {
      if (activity.limit == limit) activity.effects = {};
    }
  }
  for_each_distant_target(goals, [&](Position at, std::size_t attribute, int direction) {
    if (anything_moves(usable, attribute, direction) ||
        !anything_moves(goals.rules, attribute, direction)) {
      return;
    }
    read.warning(at, fmt::format("this target cannot be reached, since each activity that {} {} is "
                                 "never allowed; change the 'days' or 'when' of one",
                                 verb_for(direction), quote(usable.attributes[attribute].name)));
  });
}

void review_planned_walks(const World& world, const GoalRules& goals, const YamlReader& read) {
  const learning::Rules& rules = goals.rules;
  for (std::size_t index = 1; index < rules.activities.size(); ++index) {
    const learning::Activity& activity = rules.activities[index];
    const int minutes = rules.walk_minutes[activity.place];
    if (minutes + activity.minutes <= activity.closes) continue;
    read.warning(world.schedules[goals.pattern].rows[index].written_at,
                 fmt::format("most people cannot walk from home to {} in time for {}; close it "
                             "later, move it nearer, or lengthen 'day_length'",
                             quote(rules.places[activity.place]), quote(activity.name)));
  }
}

}  // namespace townsfolk::world
