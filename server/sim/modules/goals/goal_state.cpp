#include "server/sim/modules/goals/goal_state.h"

#include <algorithm>
#include <limits>

#include "server/sim/modules/goals/goals.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

using SavedGoal = saved::GoalState;

static_assert(static_cast<int>(PlanCause::kConditionsChanged) == SavedGoal::Cause_MAX &&
              static_cast<int>(GoalPhase::kNight) == SavedGoal::Phase_MAX);

std::uint32_t save_plan_place(const learning::Rules& rules, std::size_t place,
                              SnapshotWriter& writer) {
  return place == learning::kHomePlace ? 0 : writer.name(rules.places[place]);
}

void save_plan_activity(const learning::Rules& rules, std::uint8_t index, SavedGoal::Activity& out,
                        SnapshotWriter& writer) {
  if (index == learning::kWaiting) return;
  out.set_name(writer.name(rules.activities[index].name));
  out.set_place(save_plan_place(rules, rules.activities[index].place, writer));
}

// Finds the places and activities of a plan, and notes whether any is gone.
struct PlanNames {
  std::uint8_t place(std::uint32_t name) {
    if (name == 0) return learning::kHomePlace;
    const std::optional<std::uint32_t> found = reader.find_in(rules.places, name);
    all_found &= found.has_value();
    return found.value_or(learning::kHomePlace);
  }
  std::uint8_t activity(const SavedGoal::Activity& in) {
    if (in.name() == 0) return learning::kWaiting;
    const std::uint8_t at = place(in.place());
    for (std::size_t i = learning::kWaiting + 1; i < rules.activities.size(); ++i) {
      const learning::Activity& each = rules.activities[i];
      if (each.place == at && each.name == reader.name(in.name())) return i;
    }
    all_found = false;
    return learning::kWaiting;
  }

  const learning::Rules& rules;
  const SnapshotReader& reader;
  bool all_found = true;
};

void load_goal_attributes(const world::GoalRules& goals, const SavedGoal& in,
                          const learning::Amounts& start, const SnapshotReader& reader,
                          GoalState& state) {
  const int records = in.attributes().empty() ? 1 : in.attributes(0).history_size();
  state.history.assign(reader.within(records, 1, GoalState::kHistoryMax, "goal's history"), start);
  for (const SavedGoal::Attribute& attribute : in.attributes()) {
    reader.require(attribute.history_size() == records, "goal's history");
    const std::optional<std::size_t> i = goals.find_attribute(reader.name(attribute.name()));
    if (!i) continue;
    const auto& [name, least, most, weight] = goals.rules.attributes[*i];
    learning::Bounds& targets = state.targets;
    if (attribute.has_at_least()) targets.low[*i] = std::clamp(attribute.at_least(), least, most);
    if (attribute.has_at_most()) targets.high[*i] = std::clamp(attribute.at_most(), least, most);
    reader.require(targets.low[*i] <= targets.high[*i], "goal's target");
    for (int at = 0; at < records; ++at) state.history[at][*i] = attribute.history(at);
  }
}

bool load_plan(const learning::Rules& rules, const SavedGoal& in, const SnapshotReader& reader,
               GoalState& state) {
  constexpr int kMinutesPerDay = 24 * 60;
  PlanNames names{rules, reader};
  std::vector<learning::Step> steps;
  int free_from = 0;
  for (const SavedGoal::Step& step : in.steps()) {
    reader.require(
        free_from <= step.leaves_minute() && step.leaves_minute() <= step.starts_minute() &&
            step.starts_minute() < step.ends_minute() && step.ends_minute() <= kMinutesPerDay,
        "plan's step");
    free_from = step.ends_minute();
    steps.push_back({static_cast<std::int16_t>(step.leaves_minute()),
                     static_cast<std::int16_t>(step.starts_minute()),
                     static_cast<std::int16_t>(step.ends_minute()),
                     names.activity(step.activity())});
  }
  const bool needs_step = state.phase >= GoalPhase::kLeaving && state.phase <= GoalPhase::kEnd;
  reader.require(!needs_step || !steps.empty(), "plan's phase");
  const std::uint8_t place = names.place(in.place());
  const std::uint8_t previous = names.activity(in.previous());
  std::uint32_t full_places = 0;
  for (const std::uint32_t name : in.full_places()) full_places |= 1U << names.place(name);
  if (!names.all_found || free_from > rules.day_minutes) return false;

  state.steps = std::move(steps);
  state.place = place;
  state.previous = previous;
  state.full_places = full_places;
  state.full_until = in.full_until_minute();
  state.hours_hash = in.hours_hash();
  return true;
}

}  // namespace

void GoalState::save(const learning::Rules& rules, SavedGoal& out, SnapshotWriter& writer) const {
  out.set_days(days);
  out.set_nightfalls(nightfalls);
  out.set_from_director(from_director);
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    SavedGoal::Attribute& attribute = *out.add_attributes();
    attribute.set_name(writer.name(rules.attributes[i].name));
    if (targets.has_low(i)) attribute.set_at_least(targets.low[i]);
    if (targets.has_high(i)) attribute.set_at_most(targets.high[i]);
    for (const learning::Amounts& past : history) attribute.add_history(past[i]);
  }
  out.set_day(day);
  out.set_phase(static_cast<SavedGoal::Phase>(phase));
  out.set_planned_because(static_cast<SavedGoal::Cause>(planned_because));
  out.set_replan_because(static_cast<SavedGoal::Cause>(replan_because));
  out.set_place(save_plan_place(rules, place, writer));
  if (previous != learning::kWaiting) {
    save_plan_activity(rules, previous, *out.mutable_previous(), writer);
  }
  for (const learning::Step& step : steps) {
    SavedGoal::Step& added = *out.add_steps();
    added.set_leaves_minute(step.leaves);
    added.set_starts_minute(step.starts);
    added.set_ends_minute(step.ends);
    save_plan_activity(rules, step.activity, *added.mutable_activity(), writer);
  }
  for (std::size_t each = 0; each < rules.places.size(); ++each) {
    if ((full_places >> each & 1U) != 0) out.add_full_places(save_plan_place(rules, each, writer));
  }
  out.set_full_until_minute(full_until);
  out.set_hours_hash(hours_hash);
}

bool GoalState::load(const world::GoalRules& goals, const SavedGoal& in,
                     const learning::Amounts& start, const SnapshotReader& reader) {
  constexpr std::int32_t kNightfallsMax = std::numeric_limits<std::int32_t>::max() / 2;
  reader.require(SavedGoal::Phase_IsValid(in.phase()), "plan's phase");
  reader.require(SavedGoal::Cause_IsValid(in.planned_because()) &&
                     SavedGoal::Cause_IsValid(in.replan_because()),
                 "plan's cause");
  days = reader.within(in.days(), 1, world::kGoalDaysMax, "goal's days");
  nightfalls = reader.within(in.nightfalls(), 0, kNightfallsMax, "goal's nightfalls");
  from_director = in.from_director();
  day = in.day();
  phase = static_cast<GoalPhase>(in.phase());
  planned_because = static_cast<PlanCause>(in.planned_because());
  replan_because = static_cast<PlanCause>(in.replan_because());
  load_goal_attributes(goals, in, start, reader, *this);
  return load_plan(goals.rules, in, reader, *this);
}

}  // namespace townsfolk::sim
