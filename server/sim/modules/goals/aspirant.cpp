#include "server/sim/modules/goals/aspirant.h"

#include <limits>

#include "server/world/goals/goal_rules.h"

namespace townsfolk::sim {
namespace {

void serialize_goal_targets(const learning::Rules& rules, learning::Bounds& targets,
                            StateStream& state) {
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    state.fields(targets.low[i], targets.high[i]);
    const learning::Attribute& range = rules.attributes[i];
    const learning::Amount low = targets.has_low(i) ? targets.low[i] : range.least;
    const learning::Amount high = targets.has_high(i) ? targets.high[i] : range.most;
    state.require(range.least <= low && low <= high && high <= range.most, "a goal's target");
  }
}

void serialize_goal_history(const learning::Rules& rules, std::vector<learning::Amounts>& history,
                            StateStream& state) {
  const std::size_t count = state.item_count(history.size());
  state.require(count >= 1 && count <= Aspirant::kHistoryMax, "a goal's history");
  if (state.reading()) history.resize(count);
  for (learning::Amounts& amounts : history) {
    for (std::size_t i = 0; i < rules.attributes.size(); ++i) state.fields(amounts[i]);
  }
}

void serialize_planned_steps(const learning::Rules& rules, std::vector<learning::Step>& steps,
                             StateStream& state) {
  const std::size_t count = state.item_count(steps.size());
  if (state.reading()) steps.resize(count);
  int free_from = 0;
  for (learning::Step& step : steps) {
    state.fields(step.leaves, step.starts, step.ends, step.activity);
    state.require(free_from <= step.leaves && step.leaves <= step.starts &&
                      step.starts < step.ends && step.ends <= rules.day_minutes &&
                      step.activity < rules.activities.size(),
                  "a step of a plan");
    free_from = step.ends;
  }
}

}  // namespace

void Aspirant::serialize(const learning::Rules& rules, StateStream& state) {
  constexpr std::int32_t kNightfallsMax = std::numeric_limits<std::int32_t>::max() / 2;
  serialize_goal_targets(rules, targets, state);
  serialize_goal_history(rules, history, state);
  serialize_planned_steps(rules, steps, state);
  state.fields(from_entry, days, nightfalls, day, await, planned_because, replan_because, place,
               previous, full_places, full_until);
  state.require(
      days >= 1 && days <= world::kGoalDaysMax && nightfalls >= 0 && nightfalls <= kNightfallsMax,
      "a goal's count of days");
  const bool awaits_step =
      await == Await::kLeaving || await == Await::kHalfway || await == Await::kEnd;
  state.require(await <= Await::kNight && !(awaits_step && steps.empty()), "a stage of a plan");
  state.require(planned_because <= PlanCause::kReload && replan_because <= PlanCause::kReload,
                "the cause of a plan");
  state.require(place < rules.places.size() && previous < rules.activities.size(),
                "the start of a plan");
}

}  // namespace townsfolk::sim
