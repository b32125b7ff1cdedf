#pragma once

#include "server/sim/activity/activities.h"
#include "server/sim/inspect/npc_state.h"

namespace townsfolk::sim {

NpcState read_state(Slot npc, const Town& town, const Agenda& agenda, const Activities& activities);

}  // namespace townsfolk::sim
