#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/module/module.h"
#include "server/sim/modules/goals/goal_attributes.h"
#include "server/sim/modules/goals/goal_state.h"
#include "server/world/rules/walks.h"

namespace townsfolk::sim {

// The name of each schedule that is made from a plan. `explain` shows it, and saves hold it.
inline constexpr const char* kPlannedScheduleName = "planned";

// Plans the days of NPCs from where they stand, and turns plans into schedules.
class DayPlanner {
 public:
  DayPlanner(const Services& services, const GoalAttributes& attributes)
      : town_(services.town),
        agenda_(services.agenda),
        reservations_(services.reservations),
        activities_(services.activities),
        conditions_(services.conditions),
        attributes_(attributes),
        workers_(services.threads) {}

  // Sets the `place`, `steps` and `hours_hash` of each state. It works in parallel, and gives the
  // sum of learning::DayPlan::work and of the conditions that it tested.
  std::uint64_t plan(std::span<const std::pair<Slot, GoalState*>> batch);
  // Gives the NPC its remaining steps as its schedule.
  void follow_plan(Slot npc, const GoalState& state);

 private:
  struct Worker {
    Worker(const world::World& world, const world::GoalRules& goals)
        : planner(goals.rules, *goals.policy), walks(world, goals) {}
    learning::Planner planner;
    world::Walks walks;
  };

  std::uint8_t starting_place(Slot npc, const GoalState& state) const;
  learning::DayPlan plan_one(Slot npc, const GoalState& state, learning::Outlook outlook,
                             Worker& worker) const;

  const Town& town_;
  const Agenda& agenda_;
  const Reservations& reservations_;
  Activities& activities_;
  Conditions& conditions_;
  const GoalAttributes& attributes_;
  const world::GoalRules& goals_ = *town_.world.goals;
  // One for each thread, made when it is first needed.
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace townsfolk::sim
