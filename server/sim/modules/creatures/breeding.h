#pragma once

#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// Gives a species so many creatures, at every age but the oldest. They must fit under its cap.
void stock_species(Wildlife& wildlife, world::SpeciesId species, std::uint32_t count);

// With the one that it has gone to. False unless both may.
bool mate(Wildlife& wildlife, Slot slot);
// False unless her brood is due, and she is at a site that has room for it.
bool give_birth(Wildlife& wildlife, Slot slot);
void hatch_due_eggs(Wildlife& wildlife);

}  // namespace townsfolk::sim::fauna
