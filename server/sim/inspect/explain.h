#pragma once

#include "server/sim/activity/greetings.h"
#include "server/sim/inspect/explanation.h"

namespace townsfolk::sim {

// Reads the state and changes nothing.
Explanation explain_npc(Slot npc, const Town& town, const Agenda& agenda,
                        const Activities& activities, const BehaviourTrees& trees,
                        const Shows& shows, const Greetings& greetings);

}  // namespace townsfolk::sim
