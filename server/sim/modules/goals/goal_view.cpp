#include "server/sim/modules/goals/goal_view.h"

#include <array>

#include "cognition/behaviour/code.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

using learning::to_value;

constexpr std::array<std::string_view, kPlanCauseNames.size()> kPlanCauseTexts = {
    "",
    "it came to town",
    "a new day was coming",
    "it was given a goal",
    "its attributes had changed",
    "a place was full or out of reach",
    "it had missed an activity",
    "the clock was set",
    "the world was reloaded",
    "the hours of an activity had changed"};

void describe_stretches(const world::GoalRules& goals, const GoalState& state, v1::GoalView& view) {
  const learning::Step* last = nullptr;
  v1::GoalView::Stretch* stretch = nullptr;
  for (const learning::Step& step : state.steps) {
    if (step.activity == learning::kWaiting) continue;
    if (last == nullptr || last->activity != step.activity || last->ends != step.starts) {
      stretch = view.add_plan();
      stretch->set_activity(goals.rules.activities[step.activity].name);
      stretch->set_from_s(goals.moment_of(1, step.starts).time_s());
      stretch->set_current(last == nullptr && state.phase != GoalPhase::kLeaving);
    }
    stretch->set_until_s(goals.moment_of(1, step.ends).time_s());
    last = &step;
  }
}

}  // namespace

void explain_goal(const world::GoalRules& goals, const GoalState& state,
                  const learning::Amounts& amounts, v1::GoalView& view) {
  const learning::Rules& rules = goals.rules;
  view.set_days(state.days);
  view.set_days_left(state.days_left());
  view.set_nightfalls(state.nightfalls);

  learning::Amounts expected = amounts;
  if (state.has_plan()) {
    view.set_planned_because(
        std::string(kPlanCauseTexts.at(static_cast<std::size_t>(state.planned_because))));
    describe_stretches(goals, state, view);
    for (const learning::Step& step : state.steps) {
      rules.apply(rules.activities[step.activity].effects, expected);
    }
  }
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    v1::GoalView::Attribute& shown = *view.add_attributes();
    shown.set_name(rules.attributes[i].name);
    shown.set_value(to_value(amounts[i]));
    shown.set_minimum(to_value(rules.attributes[i].least));
    shown.set_maximum(to_value(rules.attributes[i].most));
    if (state.targets.has_low(i)) shown.set_at_least(to_value(state.targets.low[i]));
    if (state.targets.has_high(i)) shown.set_at_most(to_value(state.targets.high[i]));
    shown.set_reached(goals.is_reached(i, amounts[i], state.targets));
    shown.set_expected(to_value(expected[i]));
    for (const learning::Amounts& past : state.history) shown.add_history(to_value(past[i]));
  }
}

void explain_hours(const world::World& world, const learning::DayHours& hours, v1::GoalView& view) {
  const world::GoalRules& goals = *world.goals;
  for (std::size_t limit = 0; limit < hours.size(); ++limit) {
    v1::GoalView::Allowed& allowed = *view.add_allowed();
    allowed.set_activity(goals.rules.activities[goals.rules.limited[limit]].name);
    if (const auto when = goals.limits[limit].when; when != behaviour::kNoCondition) {
      allowed.set_when(world.program.code().conditions[when].text);
    }
    for (const auto& [from, until] : hours[limit].spans()) {
      v1::GoalView::Allowed::Span& span = *allowed.add_hours();
      span.set_from_s(goals.moment_of(1, from).time_s());
      span.set_until_s(goals.moment_of(1, until).time_s());
    }
  }
}

void describe_goal(const learning::Rules& rules, const GoalState& state, NpcRecord& record) {
  const learning::Bounds& targets = state.targets;
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    const std::string& name = rules.attributes[i].name;
    if (targets.has_low(i)) {
      record.attributes.push_back({"goal_at_least", name, to_value(targets.low[i])});
    }
    if (targets.has_high(i)) {
      record.attributes.push_back({"goal_at_most", name, to_value(targets.high[i])});
    }
  }
}

}  // namespace townsfolk::sim
