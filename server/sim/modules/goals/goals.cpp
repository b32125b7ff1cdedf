// Who has a goal, and their attributes.
#include "server/sim/modules/goals/goals.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "server/sim/activity/activities.h"
#include "server/sim/modules/goals/make_goals.h"

namespace townsfolk::sim {

std::unique_ptr<Module> make_goals(const Services& services) {
  return std::make_unique<Goals>(services);
}

Goals::Goals(const Services& services)
    : services_(services),
      town_(services.town),
      goals_(*town_.world.goals),
      rules_(goals_.rules),
      alarms_(town_.roster.slot_count()),
      tick_zero_(town_.calendar.at(0)),
      workers_(services.threads),
      steps_done_(rules_.activities.size()) {
  if (!goals_.policy && rules_.activities.size() > 1) {
    throw std::logic_error("a world that was loaded without its policy cannot run");
  }
}

learning::Amounts Goals::attributes_of(NpcId npc) const {
  learning::Amounts amounts{};
  behaviour::ValueArena arena;
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    const auto& [name, least, most, weight] = rules_.attributes[i];
    const double value =
        town_.world.program.read_attribute(services_.trees.attributes_of(npc), name, arena)
            .number();
    // A tree or the director may have written anything.
    amounts[i] = std::isnan(value)
                     ? least
                     : learning::to_amount(
                           std::clamp(value, learning::to_value(least), learning::to_value(most)));
  }
  return amounts;
}

void Goals::write_attribute(NpcId npc, std::size_t attribute, learning::Amount amount) {
  town_.world.program.write_attribute(services_.trees.attributes_of(npc),
                                      rules_.attributes[attribute].name,
                                      behaviour::Value::of_real(learning::to_value(amount)));
}

void Goals::apply(NpcId npc, const learning::Amounts& effects) {
  learning::Amounts amounts = attributes_of(npc);
  rules_.apply(effects, amounts);
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    if (effects[i] != 0) write_attribute(npc, i, amounts[i]);
  }
  services_.trees.rouse(npc);
}

int Goals::minute_now(const Aspirant& aspirant) const {
  return static_cast<int>(
      schedule::floor_divide(town_.now().ms - goals_.moment_of(aspirant.day, 0).ms, 60'000));
}

// An attribute that the NPC had before a reload stays as it was.
void Goals::give_start(NpcId npc, const Goals* previous) {
  const learning::Amounts first = goals_.draw_start(
      town_.world.seed, town_.roster.group_of(npc).entry, town_.roster.id_of(npc));
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    if (previous != nullptr && previous->goals_.find_attribute(rules_.attributes[i].name)) continue;
    write_attribute(npc, i, first[i]);
  }
}

void Goals::take_goal(NpcId npc, const learning::Bounds& targets, int days, PlanCause cause) {
  const auto [found, fresh] = aspirants_.try_emplace(npc);
  Aspirant& aspirant = found->second;
  aspirant.targets = targets;
  aspirant.from_entry = true;
  aspirant.days = days;
  aspirant.nightfalls = 0;
  aspirant.history = {attributes_of(npc)};
  if (fresh) aspirant.day = goals_.day_at(town_.now());
  ask_for_plan(npc, aspirant, cause);
}

void Goals::take_entry_goal(NpcId npc, PlanCause cause) {
  const std::uint32_t entry = town_.roster.group_of(npc).entry;
  if (const int days = goals_.entries[entry].days; days > 0) {
    take_goal(npc, goals_.draw_targets(town_.world.seed, entry, town_.roster.id_of(npc)), days,
              cause);
  }
}

void Goals::inherit(NpcId npc, const Goals& previous, NpcId former, bool plans_stand) {
  const std::uint32_t entry = town_.roster.group_of(npc).entry;
  const auto found = previous.aspirants_.find(former);
  if (found == previous.aspirants_.end()) {
    // One who had a goal by its entry, and yet had none, has a schedule from the director.
    const std::uint32_t old_entry = previous.town_.roster.group_of(former).entry;
    if (previous.goals_.entries[old_entry].days == 0) take_entry_goal(npc, PlanCause::kReload);
    return;
  }
  const Aspirant& old = found->second;
  Aspirant kept = old;
  kept.targets = {};
  std::ranges::fill(kept.history, attributes_of(npc));
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    const auto& [name, least, most, weight] = rules_.attributes[i];
    const std::optional<std::size_t> was = previous.goals_.find_attribute(name);
    if (!was) continue;
    if (old.targets.has_low(*was)) {
      kept.targets.low[i] = std::clamp(old.targets.low[*was], least, most);
    }
    if (old.targets.has_high(*was)) {
      kept.targets.high[i] = std::clamp(old.targets.high[*was], least, most);
    }
    for (std::size_t at = 0; at < old.history.size(); ++at) {
      kept.history[at][i] = old.history[at][*was];
    }
  }

  const learning::Bounds written =
      goals_.draw_targets(town_.world.seed, entry, town_.roster.id_of(npc));
  const bool goal_stands = old.from_entry
                               ? written == kept.targets && goals_.entries[entry].days == old.days
                               : goals_.policy && town_.roster.home(npc) != world::kNoPlace &&
                                     kept.targets != learning::Bounds();
  if (!goal_stands) {
    services_.activities.change_schedule(npc, nullptr);
    take_entry_goal(npc, PlanCause::kReload);
    return;
  }
  Aspirant& aspirant = aspirants_[npc] = std::move(kept);
  if (plans_stand && aspirant.await != Aspirant::Await::kPlan) {
    follow_plan(npc, aspirant);
    set_alarm(npc, aspirant);
    return;
  }
  aspirant.day = goals_.day_at(town_.now());
  aspirant.steps.clear();
  aspirant.place = learning::kHomePlace;
  aspirant.previous = learning::kWaiting;
  aspirant.full_places = 0;
  ask_for_plan(npc, aspirant, PlanCause::kReload);
}

void Goals::start(const Module* previous) {
  // These are at their places from the first tick. Any more sleep until their turn.
  constexpr std::size_t kFirstPlansMax = 256;
  if (town_.restoring) return;
  const auto* before = dynamic_cast<const Goals*>(previous);
  const bool plans_stand = before != nullptr && goals_.dawn_s == before->goals_.dawn_s &&
                           rules_.fingerprint() == before->rules_.fingerprint() &&
                           rules_.walk_minutes == before->rules_.walk_minutes;
  for (const NpcId npc : town_.roster.living()) {
    const std::optional<NpcId> former =
        before != nullptr ? town_.roster.former_slot(npc) : std::nullopt;
    give_start(npc, former ? before : nullptr);
    if (former) {
      inherit(npc, *before, *former, plans_stand);
    } else {
      take_entry_goal(npc, PlanCause::kStart);
    }
  }
  plan_queued(kFirstPlansMax);
}

void Goals::add(NpcId npc) {
  give_start(npc, nullptr);
  take_entry_goal(npc, PlanCause::kStart);
}

void Goals::remove(NpcId npc) {
  aspirants_.erase(npc);
  alarms_.set(npc, Alarms::kOff);
}

// The days of a goal count nights that were lived, so a jump neither uses nor gives any.
void Goals::calendar_jumped() {
  for (auto& [npc, aspirant] : aspirants_) {
    aspirant.day = goals_.day_at(town_.now());
    aspirant.full_places = 0;
    ask_for_plan(npc, aspirant, PlanCause::kClockSet);
  }
}

void Goals::serialize(NpcId npc, StateStream& state) {
  // Further from today than this, the minutes to its dawn would not fit an int.
  constexpr std::int64_t kDaysOffMax = 1'000'000;
  if (!state.value(aspirants_.contains(npc))) return;
  state.require(goals_.policy && town_.roster.home(npc) != world::kNoPlace, "an NPC with a goal");
  Aspirant& aspirant = aspirants_[npc];
  aspirant.serialize(rules_, state);
  const std::int64_t today = town_.now().day();
  state.require(aspirant.day >= today - kDaysOffMax && aspirant.day <= today + kDaysOffMax,
                "the day of a plan");
  const proto::Tick due = state.value(alarms_.due(npc));
  if (state.reading()) alarms_.set(npc, due);
}

void Goals::carry_traveller(NpcId npc, StateStream& state) {
  serialize(npc, state);
  const auto found = aspirants_.find(npc);
  if (!state.reading() || found == aspirants_.end()) return;
  Aspirant& aspirant = found->second;
  // It may have left its district just before word came that the clock was set.
  if (const std::int64_t today = goals_.day_at(town_.now()); std::abs(aspirant.day - today) > 1) {
    aspirant.day = today;
    ask_for_plan(npc, aspirant, PlanCause::kClockSet);
  } else if (aspirant.await == Aspirant::Await::kPlan) {
    queue_.push_back(npc);
  }
}

void Goals::serialize_shared(StateStream& state) { state.fields(tick_zero_.ms, queue_); }

}  // namespace townsfolk::sim
