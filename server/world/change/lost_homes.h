#pragma once

#include "server/world/change/inventory.h"

namespace townsfolk::world {

// Whether an NPC had a home in `earlier` that it has in none of the `later` worlds.
bool has_lost_homes(const Inventory& earlier, const Inventories& later);

}  // namespace townsfolk::world
