#pragma once

#include "server/sim/life/wildlife.h"

namespace townsfolk::sim::fauna {

// Gives a species its first creatures, at every age but the oldest.
void stock_species(Wildlife& wildlife, world::SpeciesId species);

// With the one that it has gone to. False unless both may.
bool mate(Wildlife& wildlife, Slot slot);
// False unless her brood is due, and she is at a site that has room for it.
bool give_birth(Wildlife& wildlife, Slot slot);
void hatch_due_eggs(Wildlife& wildlife);

}  // namespace townsfolk::sim::fauna
