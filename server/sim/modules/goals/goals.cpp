#include "server/sim/modules/goals/goals.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <stdexcept>

#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/modules/goals/goal_view.h"
#include "server/sim/modules/goals/goals.pb.h"
#include "server/sim/modules/goals/plan_runner.h"
#include "server/sim/snapshot/reader.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

absl::Status add_goal_target(const world::GoalRules& goals, const v1::GoalTarget& target,
                             learning::Bounds& targets) {
  const std::string name = world::quote(target.attribute());
  const std::optional<std::size_t> index = goals.find_attribute(target.attribute());
  if (!index) {
    return absl::NotFoundError(
        fmt::format("no attribute with a range is called {}; {}", name,
                    world::suggest(target.attribute(), goals.attribute_names())));
  }
  if (targets.has_low(*index) || targets.has_high(*index)) {
    return absl::InvalidArgumentError(
        fmt::format("{} has two targets; give both bounds in one", name));
  }
  const double least = learning::to_value(goals.rules.attributes[*index].least);
  const double most = learning::to_value(goals.rules.attributes[*index].most);
  const double low = target.has_at_least() ? target.at_least() : least;
  const double high = target.has_at_most() ? target.at_most() : most;
  const bool in_order = least <= low && low <= high && high <= most;
  if (!in_order || !(target.has_at_least() || target.has_at_most())) {
    return absl::InvalidArgumentError(fmt::format(
        "give {} at_least, at_most or both, in that order from {} to {}", name, least, most));
  }
  if (target.has_at_least()) targets.low[*index] = learning::to_amount(low);
  if (target.has_at_most()) targets.high[*index] = learning::to_amount(high);
  return absl::OkStatus();
}

// Decides which goal each NPC has: that of its entry, one from the director, or none.
class Goals final : public Module {
 public:
  explicit Goals(const Services& services);

 private:
  using AttributeSet = std::bitset<learning::kAttributesMax>;

  // What a load has found of one NPC. It is kept until the NPC has entered.
  struct Loaded {
    // The NPC lived in a world with goal rules.
    bool found = false;
    bool plan_fits = true;
    // The attributes that have had their first values.
    AttributeSet started;
    // A reload loaded it, so the world may have changed.
    bool is_reload = false;
  };
  // How the rules of the world that wrote a snapshot compare with this world's.
  struct Comparison {
    const world::World* world = nullptr;
    bool same_plans = true;
    AttributeSet shared = AttributeSet().set();
  };

  void take_goal(Slot npc, const learning::Bounds& targets, int days, PlanCause cause);
  // Gives false if the NPC's entry has no goal.
  bool take_entry_goal(Slot npc, PlanCause cause);
  void return_to_entry(Slot npc);
  absl::Status set_goal(const v1::SetGoal& order);
  void on_set_schedule(const v1::SetSchedule& order);
  void on_set_attributes(const v1::SetAttributes& order);

  const Comparison& compare_with(const world::World* previous);
  void load(Slot npc, const saved::GoalState& in, const SnapshotReader& reader);
  bool may_keep_goal(Slot npc, const GoalState& state) const;
  void enter(Slot npc, Entry entry);

  Town& town_;
  const Agenda& agenda_;
  Activities& activities_;
  const world::GoalRules& goals_ = *town_.world.goals;
  const learning::Rules& rules_ = goals_.rules;
  GoalAttributes attributes_;
  PlanRunner runner_;
  // By slot.
  std::vector<Loaded> loaded_;
  Comparison comparison_;
};

Goals::Goals(const Services& services)
    : town_(services.town),
      agenda_(services.agenda),
      activities_(services.activities),
      attributes_(town_, services.trees),
      runner_(services, attributes_),
      loaded_(town_.roster.slot_count()) {
  if (!goals_.policy && rules_.activities.size() > 1) {
    throw std::logic_error("a world that was loaded without its policy cannot run");
  }
  services.orders.add("set_goal", [this](const proto::Order& order) {
    return outcome_of(set_goal(order.message->set_goal()));
  });
  Hooks& hooks = town_.hooks;
  hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    // So many NPCs are at their places from the first tick. Any more sleep until their turn.
    constexpr std::size_t kFirstPlansMax = 256;
    for (const Slot npc : npcs) enter(npc, entry);
    if (entry == Entry::kNewTown || entry == Entry::kReload) runner_.plan_queued(kFirstPlansMax);
    comparison_ = {};
  });
  hooks.leaving.connect([this](Slot npc) {
    runner_.remove(npc);
    loaded_[npc] = {};
  });
  hooks.order_applied.connect([this](const proto::Order& order) {
    if (order.message->has_set_schedule()) on_set_schedule(order.message->set_schedule());
    if (order.message->has_set_attributes()) on_set_attributes(order.message->set_attributes());
  });
  hooks.explain.connect(
      [this, &conditions = services.conditions](proto::NpcId id, v1::Explanation& explanation) {
        const std::optional<Slot> npc = town_.roster.slot_of(id);
        if (const GoalState* state = npc ? runner_.find(*npc) : nullptr) {
          explain_goal(goals_, *state, attributes_.of(*npc), *explanation.mutable_goal());
          world::ActivityHours hours(town_.world, conditions_of(conditions, *npc));
          explain_hours(town_.world, hours.on(state->day), *explanation.mutable_goal());
        }
      });
  town_.sections.add("goals")
      .captured_npcs<saved::GoalState>(
          [this](Cut& cut) {
            return [&rules = rules_, &states = cut.copy(runner_.states())](
                       Slot npc, saved::GoalState& out, NpcOutput& more) {
              const auto found = states.find(npc);
              if (found == states.end()) return true;
              if (more.record != nullptr) describe_goal(rules, found->second, *more.record);
              found->second.save(rules, out, more.writer);
              return true;
            };
          },
          std::bind_front(&Goals::load, this))
      .exact([this](StateStream& stream) { runner_.serialize_queue(stream); })
      .recoverable([](const world::Recovery& lost) { return !lost.attributes.empty(); });
}

void Goals::take_goal(Slot npc, const learning::Bounds& targets, int days, PlanCause cause) {
  GoalState& state = runner_.add(npc);
  state.targets = targets;
  state.from_director = false;
  state.days = days;
  state.nightfalls = 0;
  state.history = {attributes_.of(npc)};
  runner_.ask_for_plan(npc, state, cause);
}

bool Goals::take_entry_goal(Slot npc, PlanCause cause) {
  const std::uint32_t entry = town_.roster.group_of(npc).entry;
  const int days = goals_.entries[entry].days;
  if (days == 0) return false;
  take_goal(npc, goals_.draw_targets(town_.world.seed, entry, town_.roster.id_of(npc)), days,
            cause);
  return true;
}

void Goals::return_to_entry(Slot npc) {
  if (take_entry_goal(npc, PlanCause::kNewGoal)) return;
  runner_.remove(npc);
  activities_.change_schedule(npc, nullptr);
}

absl::Status Goals::set_goal(const v1::SetGoal& order) {
  const absl::StatusOr<Slot> npc = living_npc(town_, order.npc_id());
  if (!npc.ok()) return npc.status();
  if (order.targets().empty()) {
    return_to_entry(*npc);
    return absl::OkStatus();
  }
  if (!goals_.policy) {
    return absl::FailedPreconditionError("this world has no 'activities' to plan with");
  }
  if (town_.roster.home(*npc) == world::kNoPlace) {
    return absl::FailedPreconditionError("a planned day starts at home, and this NPC has none");
  }
  if (order.days() > world::kGoalDaysMax) {
    return absl::InvalidArgumentError(
        fmt::format("a goal has at most {} days", world::kGoalDaysMax));
  }
  learning::Bounds targets;
  for (const v1::GoalTarget& target : order.targets()) {
    if (auto added = add_goal_target(goals_, target, targets); !added.ok()) return added;
  }
  take_goal(*npc, targets, std::max(static_cast<int>(order.days()), 1), PlanCause::kNewGoal);
  runner_.find(*npc)->from_director = true;
  return absl::OkStatus();
}

// A schedule from the director replaces the NPC's goal, until the director takes it back.
void Goals::on_set_schedule(const v1::SetSchedule& order) {
  const Slot npc = town_.roster.slot_of(order.npc_id()).value();
  if (order.name().empty() && order.rows().empty()) {
    return_to_entry(npc);
  } else {
    runner_.remove(npc);
  }
}

void Goals::on_set_attributes(const v1::SetAttributes& order) {
  const std::optional<Slot> npc = town_.roster.slot_of(order.npc_id());
  if (!npc) return;  // It is a creature.
  bool matters = false;
  for (const v1::AttributeValue& value : order.attributes()) {
    const std::optional<std::size_t> attribute = goals_.find_attribute(value.name());
    // Reading clamps the value to its range.
    if (attribute) attributes_.write(*npc, *attribute, attributes_.of(*npc)[*attribute]);
    matters = matters || attribute;
  }
  GoalState* state = runner_.find(*npc);
  if (matters && state != nullptr) runner_.notice_changed_attributes(*npc, *state);
}

const Goals::Comparison& Goals::compare_with(const world::World* previous) {
  if (previous == comparison_.world) return comparison_;
  comparison_ = {previous};
  if (previous == nullptr || !previous->goals) return comparison_;
  const world::GoalRules& before = *previous->goals;
  comparison_.same_plans = goals_.dawn_s == before.dawn_s &&
                           rules_.fingerprint() == before.rules.fingerprint() &&
                           rules_.walk_minutes == before.rules.walk_minutes;
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    comparison_.shared[i] = before.find_attribute(rules_.attributes[i].name).has_value();
  }
  return comparison_;
}

void Goals::load(Slot npc, const saved::GoalState& in, const SnapshotReader& reader) {
  // Further from today than this, the minutes to the day's dawn would not fit an int.
  constexpr std::int64_t kDaysOffMax = 1'000'000;
  Loaded& loaded = loaded_[npc];
  if (reader.recovery != nullptr) {
    // The values that an undo brings back must not be replaced with first values.
    for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
      if (reader.recovery->attributes.contains(rules_.attributes[i].name)) loaded.started.set(i);
    }
    return;
  }
  const Comparison& comparison = compare_with(reader.previous_world);
  loaded = {.found = true, .started = comparison.shared};
  loaded.is_reload = reader.previous_world != nullptr;
  if (in.days() == 0) return;

  const std::int64_t today = town_.now().day();
  reader.within(in.day(), today - kDaysOffMax, today + kDaysOffMax, "plan's day");
  GoalState state;
  loaded.plan_fits =
      state.load(goals_, in, attributes_.start_of(npc), reader) && comparison.same_plans;
  const bool can_plan = goals_.policy && town_.roster.home(npc) != world::kNoPlace;
  reader.require(!reader.exact || (loaded.plan_fits && can_plan), "goal");
  runner_.add(npc) = std::move(state);
}

// The goal of an entry is kept only if the world file still gives the same one.
bool Goals::may_keep_goal(Slot npc, const GoalState& state) const {
  if (!goals_.policy || town_.roster.home(npc) == world::kNoPlace) return false;
  if (state.from_director) return state.targets != learning::Bounds();
  const std::uint32_t entry = town_.roster.group_of(npc).entry;
  return state.days == goals_.entries[entry].days &&
         state.targets == goals_.draw_targets(town_.world.seed, entry, town_.roster.id_of(npc));
}

void Goals::enter(Slot npc, Entry entry) {
  const Loaded loaded = std::exchange(loaded_[npc], {});
  GoalState* state = runner_.find(npc);
  if (entry == Entry::kExactRestore) {
    if (state != nullptr) runner_.resume(npc, *state, entry, false);
    return;
  }
  const learning::Amounts start = attributes_.start_of(npc);
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    if (!loaded.started[i]) attributes_.write(npc, i, start[i]);
  }
  if (state != nullptr && !may_keep_goal(npc, *state)) {
    runner_.remove(npc);
    state = nullptr;
    activities_.change_schedule(npc, nullptr);
  }
  if (state == nullptr) {
    // An NPC with a schedule of its own and no goal got that schedule from the director.
    if (agenda_.has_own_schedule(npc)) return;
    take_entry_goal(npc, loaded.found ? PlanCause::kReload : PlanCause::kStart);
    return;
  }

  const std::int64_t today = goals_.day_at(town_.now());
  // The NPC may have left its district just before that district heard that the clock was set.
  const bool missed_clock = std::abs(state->day - today) > 1;
  if (loaded.plan_fits && !missed_clock)
    return runner_.resume(npc, *state, entry, loaded.is_reload);
  state->day = today;
  state->steps.clear();
  state->place = learning::kHomePlace;
  state->previous = learning::kWaiting;
  state->full_places = 0;
  runner_.ask_for_plan(npc, *state, loaded.plan_fits ? PlanCause::kClockSet : PlanCause::kReload);
}

// After a reload that took away all goal rules, nobody keeps the schedule of a plan.
void drop_planned_schedules(const Services& services, std::span<const Slot> npcs) {
  const std::vector<world::Schedule>& named = services.town.world.schedules;
  for (const Slot npc : npcs) {
    if (!services.agenda.has_own_schedule(npc)) continue;
    const world::Schedule& schedule = services.agenda.schedule_of(npc);
    const auto is_it = [&](const world::Schedule& each) { return &each == &schedule; };
    if (schedule.name == kPlannedScheduleName && std::ranges::none_of(named, is_it)) {
      services.activities.change_schedule(npc, nullptr);
    }
  }
}

}  // namespace

std::unique_ptr<Module> make_goals(const Services& services) {
  if (services.town.world.goals) return std::make_unique<Goals>(services);
  services.orders.refuse("set_goal",
                         "nobody in this world lives by goals: give an entry of 'people' one");
  services.town.hooks.entered.connect([services](std::span<const Slot> npcs, Entry entry) {
    if (entry == Entry::kReload) drop_planned_schedules(services, npcs);
  });
  return nullptr;
}

}  // namespace townsfolk::sim
