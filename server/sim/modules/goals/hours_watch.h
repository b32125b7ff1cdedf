#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "server/sim/module/module.h"
#include "server/sim/modules/goals/goal_state.h"
#include "server/sim/values/conditions.h"
#include "server/world/rules/activity_hours.h"

namespace townsfolk::sim {

// Gives the NPC's conditions, as they are in the running town.
world::ActivityHours::Holds conditions_of(Conditions& conditions, Slot npc);

// Finds the NPCs whose plans were made for other hours than `days` and `when` now allow. After a
// change it looks at each NPC once, within a budget for each tick.
class HoursWatch {
 public:
  using Found = std::function<void(Slot, GoalState&, const learning::DayHours&)>;

  HoursWatch(const Services& services, std::map<Slot, GoalState>& states);

  // Has the NPC looked at, since its plan may be for other hours.
  void notice(Slot npc);
  // Whether the `when` of the NPC's next step holds in that minute of its day.
  bool allows_step(Slot npc, const GoalState& state, int minute) const;
  // Does one tick's share of the looking.
  void find_outdated(const Found& found);

  void serialize(StateStream& stream);

 private:
  // Gives the next NPC to look at. There must be one.
  Slot take_next();

  const world::World& world_;
  const world::GoalRules& goals_ = *world_.goals;
  Conditions& conditions_;
  std::map<Slot, GoalState>& states_;

  std::deque<Slot> noticed_;
  // The same NPCs, so that none is queued twice.
  std::set<Slot> is_noticed_;
  // A change in the town starts a round of all NPCs, from where the last round stopped.
  Slot last_seen_{};
  std::uint64_t left_to_see_ = 0;
};

}  // namespace townsfolk::sim
