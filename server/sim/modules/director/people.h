#pragma once

#include "server/sim/module/module.h"
#include "server/sim/modules/director/finder.h"

namespace townsfolk::sim {

// Registers the orders spawn_npc, remove_npc and set_attributes, which leave no state in the
// director module.
void add_people_orders(const Services& services, const Finder& finder);

}  // namespace townsfolk::sim
