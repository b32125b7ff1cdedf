#pragma once

#include "server/sim/behaviour/behaviour_trees.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::sim {

// Reads and writes the attributes that have a range, which are those that goals are about. The
// values are kept among the attributes of each NPC's trees.
class GoalAttributes {
 public:
  GoalAttributes(const Town& town, BehaviourTrees& trees) : town_(town), trees_(trees) {}

  // Each amount is clamped to its range.
  learning::Amounts of(Slot npc) const;
  // Gives the amounts with which the NPC starts its life.
  learning::Amounts start_of(Slot npc) const;
  void write(Slot npc, std::size_t attribute, learning::Amount amount);
  // Adds the effects of an activity or of a night.
  void apply(Slot npc, const learning::Amounts& effects);

 private:
  const Town& town_;
  BehaviourTrees& trees_;
  const learning::Rules& rules_ = town_.world.goals->rules;
};

}  // namespace townsfolk::sim
