#pragma once

#include "server/sim/behaviour/behaviour_trees.h"

namespace townsfolk::sim {

// Visits each NPC, and then each creature.
void visit_records(const Town& town, const BehaviourTrees& trees, const RecordVisitor& visit);

}  // namespace townsfolk::sim
