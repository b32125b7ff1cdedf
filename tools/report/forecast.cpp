#include "tools/report/forecast.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <bit>

#include "server/world/rules/plan_day.h"
#include "server/world/rules/target_text.h"
#include "server/world/rules/walks.h"
#include "server/world/trees/yaml_text.h"

namespace townsfolk::report {
namespace {

using learning::to_value;

std::string yaml_scalar(const std::string& text) {
  return world::to_yaml_line({.kind = world::YamlNode::Kind::kScalar, .text = text});
}

std::string target_text(const learning::Bounds& targets, std::size_t attribute) {
  return world::target_text(
      targets.has_low(attribute) ? std::optional(to_value(targets.low[attribute])) : std::nullopt,
      targets.has_high(attribute) ? std::optional(to_value(targets.high[attribute]))
                                  : std::nullopt);
}

std::string amounts_text(const learning::Rules& rules, const learning::Amounts& amounts) {
  std::vector<std::string> parts;
  parts.reserve(rules.attributes.size());
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    parts.push_back(fmt::format("{} {}", rules.attributes[i].name, to_value(amounts[i])));
  }
  return absl::StrJoin(parts, ", ");
}

Forecast::Shortfall find_shortfall(const Forecast& forecast, std::size_t attribute) {
  const world::GoalRules& goals = *forecast.world.goals;
  const learning::Bounds& targets = forecast.targets;
  const learning::Amount start = forecast.start[attribute];
  const learning::Amount end = forecast.days.back().nightfall.attributes[attribute];
  const int direction = start < targets.low[attribute] ? 1 : -1;
  const std::int64_t bound =
      learning::day_change_bound(goals.rules, attribute, direction) * std::ssize(forecast.days);
  const std::string wanted =
      fmt::format("{} {}", goals.rules.attributes[attribute].name, target_text(targets, attribute));
  if (bound >= targets.gap(attribute, start)) {
    return {
        attribute, false,
        fmt::format("{} is not reached: the best plan found ends at {}", wanted, to_value(end))};
  }
  return {attribute, true,
          fmt::format("{} cannot be reached: the rules {} it by at most {} in the time, and this "
                      "plan ends at {}",
                      wanted, direction > 0 ? "raise" : "lower",
                      static_cast<double>(bound) / learning::kUnit, to_value(end))};
}

std::string row_yaml(const world::World& world, const world::PlannedRow& planned, std::int64_t day,
                     bool with_weekday) {
  const world::GoalRules& goals = *world.goals;
  const world::Row row = goals.to_row(world, planned, day);
  std::string text =
      fmt::format("    - {{at: \"{}\"", schedule::format_time_of_day(row.time.time_s).substr(0, 5));
  if (with_weekday) {
    const std::string weekday(schedule::weekday_name(std::countr_zero(row.time.days)));
    text += ", days: " + absl::AsciiStrToLower(weekday.substr(0, 3));
  }
  text += fmt::format(", go: {}, do: {}", yaml_scalar(goals.rules.places[planned.place]),
                      yaml_scalar(world.templates[row.activity.tree]));
  if (planned.pattern_row == goals.rules.activities.size()) return text + "}\n";
  if (const std::string& with = goals.arguments[planned.pattern_row]; !with.empty()) {
    text += ", with: " + with;
  }
  return fmt::format("{}{}}}  # {}\n", text, row.interruptible ? "" : ", interruptible: false",
                     goals.rules.activities[planned.pattern_row].name);
}

}  // namespace

Forecast::Forecast(const world::World& town, world::NpcId id)
    : world(town), npc(id), name(town.name_of(id)) {
  const world::GoalRules& goals = *world.goals;
  const world::Group& group = world.group_of(npc);
  if (name.empty()) name = fmt::format("{}-{}", world.roles[group.role], npc);
  start = goals.draw_start(world.seed, group.entry, npc);
  targets = goals.draw_targets(world.seed, group.entry, npc);

  learning::Planner planner(goals.rules, *goals.policy);
  world::Walks walks(world, goals);
  const world::PlaceId home = world.homes[npc];
  walks.set_walker({home, world.speed_m_s(npc)});
  learning::Situation now{
      .attributes = start, .site = home, .days_left = goals.entries[group.entry].days};
  std::vector<learning::Amounts> history{start};
  while (now.days_left > 0) {
    const std::int64_t day = std::ssize(days) + 1;
    now.day = 0;
    days.push_back(world::plan_day(goals, {targets, history},
                                   goals.request_for(world.seed, npc, day, now, targets), planner,
                                   walks));
    now = days.back().nightfall;
    history.push_back(now.attributes);
    learning::pass_night(goals.rules, targets, now, home);
  }
  for (std::size_t i = 0; i < goals.rules.attributes.size(); ++i) {
    if (goals.is_reached(i, days.back().nightfall.attributes[i], targets)) continue;
    shortfalls.push_back(find_shortfall(*this, i));
  }
}

std::string Forecast::yaml() const {
  const world::GoalRules& goals = *world.goals;
  const learning::Rules& rules = goals.rules;
  std::vector<std::string> wanted;
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    if (!targets.has_low(i) && !targets.has_high(i)) continue;
    wanted.push_back(fmt::format("{} {}", rules.attributes[i].name, target_text(targets, i)));
  }
  std::string text =
      fmt::format("  # Starts with {}\n  # Wants {}, by nightfall on day {}\n",
                  amounts_text(rules, start), absl::StrJoin(wanted, ", "), days.size());
  for (const Shortfall& shortfall : shortfalls) text += fmt::format("  # {}\n", shortfall.text);
  if (shortfalls.empty()) text += "  # Every target is reached\n";

  for (std::int64_t day = 1; day <= std::ssize(days); ++day) {
    if ((day - 1) % schedule::kDaysPerWeek == 0) {
      const std::int64_t week = (day - 1) / schedule::kDaysPerWeek + 1;
      text += fmt::format("  {}:\n",
                          yaml_scalar(week == 1 ? name : fmt::format("{}-week-{}", name, week)));
    }
    const learning::DayPlan& plan = days[day - 1];
    for (const world::PlannedRow& row : goals.rows_for(plan.steps, learning::kHomePlace)) {
      text += row_yaml(world, row, day, days.size() > 1);
    }
    text += fmt::format("    # Nightfall on day {}: {}\n", day,
                        amounts_text(rules, plan.nightfall.attributes));
  }
  return text;
}

}  // namespace townsfolk::report
