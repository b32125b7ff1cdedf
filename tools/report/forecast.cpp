#include "tools/report/forecast.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <bit>

#include "server/world/rules/activity_hours.h"
#include "server/world/rules/first_conditions.h"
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

// The most that activities and nights could move an attribute up (1) or down (-1), if there were no
// walks and no needs, and every condition held.
std::int64_t change_bound(const Forecast& forecast, std::size_t attribute, int direction) {
  const learning::Rules& rules = forecast.world.goals->rules;
  world::ActivityHours hours(forecast.world, [](auto, auto) { return true; });
  const std::int64_t days = std::ssize(forecast.days);
  std::int64_t bound = std::max(0, direction * rules.overnight[attribute]) * (days - 1);
  for (std::int64_t day = forecast.first_day; day < forecast.first_day + days; ++day) {
    bound += learning::day_change_bound(rules, attribute, direction, hours.on(day));
  }
  return bound;
}

Forecast::Shortfall find_shortfall(const Forecast& forecast, std::size_t attribute) {
  const world::GoalRules& goals = *forecast.world.goals;
  const learning::Bounds& targets = forecast.targets;
  const learning::Amount start = forecast.start[attribute];
  const learning::Amount end = forecast.days.back().nightfall.attributes[attribute];
  const int direction = start < targets.low[attribute] ? 1 : -1;
  const std::int64_t bound = change_bound(forecast, attribute, direction);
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

std::string hours_comments(const world::GoalRules& goals, const learning::DayHours& hours) {
  const auto time = [&](int minute) {
    return schedule::format_time_of_day(goals.moment_of(1, minute).time_s()).substr(0, 5);
  };
  std::string text;
  for (std::size_t limit = 0; limit < hours.size(); ++limit) {
    std::vector<std::string> spans;
    for (const auto& [from, until] : hours[limit].spans()) {
      spans.push_back(fmt::format("from {} to {}", time(from), time(until)));
    }
    text += fmt::format("    # {} is {}\n", goals.rules.activities[goals.rules.limited[limit]].name,
                        world::allowed_text(spans));
  }
  return text;
}

// Plans the days of one NPC as the town would.
class DayForecaster {
 public:
  explicit DayForecaster(const Forecast& forecast)
      : forecast_(forecast), conditions_(forecast.world, forecast.npc) {
    walks_.set_walker({.home = world_.homes[forecast.npc],
                       .speed_m_s = world_.speed_m_s(forecast.npc),
                       .body_kind = world_.group_of(forecast.npc).body_kind});
  }

  learning::DayHours hours_with(const learning::Amounts& amounts, std::int64_t day) {
    conditions_.set_amounts(amounts);
    return hours_.on(day);
  }

  learning::DayPlan live(learning::Situation now, std::int64_t day) {
    std::vector<learning::Step> done;
    learning::DayPlan plan;
    do {
      conditions_.set_amounts(now.attributes);
      learning::PlanRequest request =
          goals_.request_for(world_.seed, forecast_.npc, day, now, forecast_.targets);
      request.outlook = hours_.outlook(day, now.days_left);
      plan = world::plan_day(goals_, {forecast_.targets, history_}, request, planner_, walks_);
    } while (!follow(plan, day, now, done));
    plan.steps = std::move(done);
    history_.push_back(plan.nightfall.attributes);
    return plan;
  }

 private:
  // Takes the plan's steps. Gives false after a step whose effects change what `when` allows.
  bool follow(const learning::DayPlan& plan, std::int64_t day, learning::Situation& now,
              std::vector<learning::Step>& done) {
    const learning::DayHours planned_for = hours_with(now.attributes, day);
    for (const learning::Step& step : plan.steps) {
      done.push_back(step);
      now.minute = step.ends;
      now.previous = step.activity;
      if (step.activity == learning::kWaiting) continue;
      const learning::Activity& activity = goals_.rules.activities[step.activity];
      now.site = walks_.walks_from(now.site)[activity.place].to;
      now.place = activity.place;
      goals_.rules.apply(activity.effects, now.attributes);
      if (hours_with(now.attributes, day) != planned_for) return false;
    }
    return true;
  }

  const Forecast& forecast_;
  const world::World& world_ = forecast_.world;
  const world::GoalRules& goals_ = *world_.goals;
  world::FirstConditions conditions_;
  world::ActivityHours hours_{world_,
                              std::bind_front(&world::FirstConditions::holds, &conditions_)};
  learning::Planner planner_{goals_.rules, *goals_.policy};
  world::Walks walks_{world_, goals_};
  std::vector<learning::Amounts> history_{forecast_.start};
};

}  // namespace

Forecast::Forecast(const world::World& town, world::NpcId id, std::int64_t from_day)
    : world(town), npc(id), first_day(from_day), name(town.name_of(id)) {
  const world::GoalRules& goals = *world.goals;
  const world::Group& group = world.group_of(npc);
  if (name.empty()) name = fmt::format("{}-{}", world.roles[group.role], npc);
  start = goals.draw_start(world.seed, group.entry, npc);
  targets = goals.draw_targets(world.seed, group.entry, npc);

  DayForecaster forecaster(*this);
  const world::PlaceId home = world.homes[npc];
  learning::Situation now{
      .attributes = start, .site = home, .days_left = goals.entries[group.entry].days};
  for (std::int64_t day = first_day; now.days_left > 0; ++day) {
    now.day = 0;
    hours.push_back(forecaster.hours_with(now.attributes, day));
    days.push_back(forecaster.live(now, day));
    now = days.back().nightfall;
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
  std::string text = fmt::format("  # Starts with {}\n  # Wants {}, by nightfall on day {}\n",
                                 amounts_text(rules, start), absl::StrJoin(wanted, ", "),
                                 first_day + std::ssize(days) - 1);
  for (const Shortfall& shortfall : shortfalls) text += fmt::format("  # {}\n", shortfall.text);
  if (shortfalls.empty()) text += "  # Every target is reached\n";

  for (std::int64_t index = 0; index < std::ssize(days); ++index) {
    const std::int64_t day = first_day + index;
    if (index % schedule::kDaysPerWeek == 0) {
      const std::int64_t week = index / schedule::kDaysPerWeek + 1;
      text += fmt::format("  {}:\n",
                          yaml_scalar(week == 1 ? name : fmt::format("{}-week-{}", name, week)));
    }
    text += hours_comments(goals, hours[index]);
    const learning::DayPlan& plan = days[index];
    for (const world::PlannedRow& row : goals.rows_for(plan.steps, learning::kHomePlace)) {
      text += row_yaml(world, row, day, days.size() > 1);
    }
    text += fmt::format("    # Nightfall on day {}: {}\n", day,
                        amounts_text(rules, plan.nightfall.attributes));
  }
  return text;
}

}  // namespace townsfolk::report
