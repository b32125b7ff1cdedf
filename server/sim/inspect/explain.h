#pragma once

#include "server/sim/activity/activities.h"
#include "server/sim/inspect/explanation.h"

namespace townsfolk::sim {

// Reads the state and changes nothing.
Explanation explain_npc(NpcId npc, const Town& town, const Agenda& agenda,
                        const Activities& activities, const BehaviourTrees& trees,
                        const Shows& shows);

}  // namespace townsfolk::sim
