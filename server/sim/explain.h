#pragma once

#include "server/sim/errands.h"
#include "server/sim/explanation.h"

namespace townsfolk::sim {

// Reads the state and changes nothing.
Explanation explain_npc(NpcId npc, const Town& town, const Agenda& agenda, const Errands& errands,
                        const Minds& minds, const Shows& shows);

}  // namespace townsfolk::sim
