#include "server/sim/modules/goals/hours_watch.h"

#include <algorithm>

#include "cognition/behaviour/code.h"

namespace townsfolk::sim {
namespace {

// The budget of a tick, in tests of a condition.
constexpr std::uint64_t kWatchWorkPerTick = 8'000;
// Looking at an NPC costs about as much as this many tests.
constexpr std::uint64_t kWorkPerLook = 2;

bool reads_town_value(const behaviour::Expression& expression,
                      const behaviour::VariableLayout& value) {
  const std::size_t offset = expression.slot.offset;
  if (expression.kind == behaviour::Expression::Kind::kVariable && !expression.owner.empty() &&
      offset >= value.offset && offset < value.offset + value.bytes()) {
    return true;
  }
  return std::ranges::any_of(expression.items, [&](const behaviour::Expression& item) {
    return reads_town_value(item, value);
  });
}

}  // namespace

world::ActivityHours::Holds conditions_of(Conditions& conditions, Slot npc) {
  return [&conditions, npc](behaviour::ConditionId condition, schedule::Moment at) {
    return conditions.holds(condition, npc, at);
  };
}

HoursWatch::HoursWatch(const Services& services, std::map<Slot, GoalState>& states)
    : world_(services.town.world), conditions_(services.conditions), states_(states) {
  // The calendar's own changes are in the plans already. A forced weather is a town value.
  const behaviour::Code& code = world_.program.code();
  std::set<const TownValues::Variable*> inputs;
  bool reads_npc = false;
  for (const world::ActivityLimit& limit : goals_.limits) {
    if (limit.when == behaviour::kNoCondition) continue;
    const behaviour::Condition& when = code.conditions[limit.when];
    reads_npc = reads_npc || when.reads_npc;
    inputs.insert(services.town.date.forced_weather_variable());
    for (const TownValues::Variable& variable : code.town_values) {
      if (reads_town_value(when.expression, variable.second)) inputs.insert(&variable);
    }
  }
  if (inputs.empty()) return;
  services.town.values.value_changed.connect([this, inputs](const TownValues::Variable& variable) {
    if (inputs.contains(&variable)) left_to_see_ = states_.size();
  });
  if (!reads_npc) return;
  services.attributes.condition_input_changed.connect(std::bind_front(&HoursWatch::notice, this));
}

void HoursWatch::notice(Slot npc) {
  if (goals_.limits.empty() || !states_.contains(npc)) return;
  if (is_noticed_.insert(npc).second) noticed_.push_back(npc);
}

void HoursWatch::serialize(StateStream& stream) {
  stream.fields(noticed_, last_seen_, left_to_see_);
  if (stream.reading()) is_noticed_ = {noticed_.begin(), noticed_.end()};
}

bool HoursWatch::allows_step(Slot npc, const GoalState& state, int minute) const {
  constexpr std::int64_t kHalfMinuteMs = 30'000;
  const std::uint8_t limit = goals_.rules.activities[state.steps.front().activity].limit;
  if (limit == learning::kNoLimit) return true;
  return conditions_.holds(goals_.limits[limit].when, npc,
                           {goals_.moment_of(state.day, minute).ms + kHalfMinuteMs});
}

Slot HoursWatch::take_next() {
  if (left_to_see_ == 0) {
    const Slot npc = noticed_.front();
    noticed_.pop_front();
    is_noticed_.erase(npc);
    return npc;
  }
  --left_to_see_;
  const auto next = states_.upper_bound(last_seen_);
  last_seen_ = (next == states_.end() ? states_.begin() : next)->first;
  return last_seen_;
}

void HoursWatch::find_outdated(const Found& found) {
  left_to_see_ = std::min<std::uint64_t>(left_to_see_, states_.size());
  world::ActivityHours hours(world_, {});
  for (std::uint64_t work = 0;
       work + hours.work() < kWatchWorkPerTick && (left_to_see_ > 0 || !noticed_.empty());
       work += kWorkPerLook) {
    const auto entry = states_.find(take_next());
    if (entry == states_.end() || !entry->second.has_plan()) continue;
    auto& [npc, state] = *entry;
    hours.change_npc(conditions_of(conditions_, npc));
    const learning::DayHours today = hours.on(state.day);
    if (learning::hash_of(today) != state.hours_hash) found(npc, state, today);
  }
}

}  // namespace townsfolk::sim
