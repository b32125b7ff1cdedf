#pragma once

#include "server/sim/modules/goals/goal_state.h"
#include "server/sim/snapshot/npc_record.h"

namespace townsfolk::v1 {
class GoalView;
}

// Shows an NPC's goal to users.
namespace townsfolk::sim {

// For `explain`. `amounts` are the NPC's attributes now.
void explain_goal(const world::GoalRules& goals, const GoalState& state,
                  const learning::Amounts& amounts, v1::GoalView& view);
// Adds the hours of the activities that have `days` or `when`.
void explain_hours(const world::World& world, const learning::DayHours& hours, v1::GoalView& view);
// Adds the targets. The attributes themselves are in the record already, with those of the trees.
void describe_goal(const learning::Rules& rules, const GoalState& state, NpcRecord& record);

}  // namespace townsfolk::sim
