#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/output/json_output.h"
#include "tools/report/forecast.h"

namespace townsfolk::cli {
namespace {

struct PlanArguments {
  WorldArguments world;
  std::optional<std::string> npc;
  std::int64_t day = 1;
  bool json = false;
};

Json amounts_json(const learning::Rules& rules, const learning::Amounts& amounts) {
  Json values = Json::object();
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    values[rules.attributes[i].name] = learning::to_value(amounts[i]);
  }
  return values;
}

Json planned_day_json(const report::Forecast& forecast, std::int64_t index) {
  const world::GoalRules& goals = *forecast.world.goals;
  const learning::DayPlan& day = forecast.days[index];
  const auto time = [&](int minute) {
    return schedule::format_time_of_day(goals.moment_of(1, minute).time_s());
  };
  Json steps = Json::array();
  for (const learning::Step& step : day.steps) {
    if (step.activity == learning::kWaiting) continue;
    const learning::Activity& activity = goals.rules.activities[step.activity];
    steps.push_back({{"activity", activity.name},
                     {"go", goals.rules.places[activity.place]},
                     {"leaves", time(step.leaves)},
                     {"from", time(step.starts)},
                     {"until", time(step.ends)}});
  }
  Json allowed = Json::object();
  for (std::size_t limit = 0; limit < goals.limits.size(); ++limit) {
    Json& hours = allowed[goals.rules.activities[goals.rules.limited[limit]].name] = Json::array();
    for (const auto& [from, until] : forecast.hours[index][limit].spans()) {
      hours.push_back({{"from", time(from)}, {"until", time(until)}});
    }
  }
  return {{"day", forecast.first_day + index},
          {"allowed", allowed},
          {"steps", steps},
          {"nightfall", amounts_json(goals.rules, day.nightfall.attributes)}};
}

Json forecast_json(const report::Forecast& forecast) {
  const world::GoalRules& goals = *forecast.world.goals;
  Json result = {{"npc", forecast.npc},
                 {"name", forecast.name},
                 {"start", amounts_json(goals.rules, forecast.start)},
                 {"target", Json::object()},
                 {"reached", forecast.shortfalls.empty()},
                 {"shortfalls", Json::array()},
                 {"days", Json::array()}};
  const learning::Bounds& targets = forecast.targets;
  for (std::size_t i = 0; i < goals.rules.attributes.size(); ++i) {
    const std::string& name = goals.rules.attributes[i].name;
    if (targets.has_low(i)) result["target"][name]["at_least"] = learning::to_value(targets.low[i]);
    if (targets.has_high(i))
      result["target"][name]["at_most"] = learning::to_value(targets.high[i]);
  }
  for (const auto& [attribute, impossible, text] : forecast.shortfalls) {
    result["shortfalls"].push_back({{"attribute", goals.rules.attributes[attribute].name},
                                    {"impossible", impossible},
                                    {"message", text}});
  }
  for (std::int64_t index = 0; index < std::ssize(forecast.days); ++index) {
    result["days"].push_back(planned_day_json(forecast, index));
  }
  return result;
}

int run_plan(const PlanArguments& arguments) {
  const std::shared_ptr<const world::World> world = arguments.world.load_or_report();
  if (!world) return kFailure;
  const auto has_goal = [&](const world::Group& group) {
    return world->goals && world->goals->entries[group.entry].days > 0;
  };
  std::vector<world::NpcId> npcs;
  if (arguments.npc) {
    const std::optional<world::NpcId> npc = world->find_npc(*arguments.npc);
    if (!npc || !has_goal(world->group_of(*npc))) {
      return fail(fmt::format(
          "{} is {}; leave out --npc to see one of each group that has a target",
          world::quote(*arguments.npc), npc ? "an NPC with no 'target'" : "no NPC's name or id"));
    }
    npcs.push_back(*npc);
  } else {
    for (const world::Group& group : world->groups) {
      if (has_goal(group)) npcs.push_back(group.first);
    }
  }
  if (npcs.empty()) return fail("nobody in this world has a goal; give some 'people' a 'target'");

  Json plans = Json::array();
  if (!arguments.json) fmt::print("schedules:\n");
  for (const world::NpcId npc : npcs) {
    const report::Forecast forecast(*world, npc, arguments.day);
    if (arguments.json) {
      plans.push_back(forecast_json(forecast));
    } else {
      fmt::print("{}{}", npc == npcs.front() ? "" : "\n", forecast.yaml());
    }
  }
  if (arguments.json) print_json({{"plans", plans}});
  return kSuccess;
}

Command describe_plan() {
  const auto arguments = std::make_shared<PlanArguments>();
  std::vector<Option> options = arguments->world.loading_options();
  options.insert(
      options.end(),
      {arguments->world.policy_option(),
       {"--npc", "NAME|ID", "Only this NPC (default: the first of each group)", &arguments->npc},
       {"--day", "N", "Start the goal on this day", &arguments->day, false, 1, world::kDayMax},
       {"--json", "", "Print the result as JSON", &arguments->json}});
  return {"plan", "Print the days that NPCs with goals would plan, as schedules",
          "townsfolk plan examples/town --policy town.policy", options,
          [arguments] { return run_plan(*arguments); }};
}

const Registration kPlan(describe_plan);

}  // namespace
}  // namespace townsfolk::cli
