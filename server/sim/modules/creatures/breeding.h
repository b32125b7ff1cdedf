#pragma once

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// Adds the part of the species' `count` that has not been added before, as far as its cap allows.
// The new creatures are of every age but the oldest.
void populate(Ecosystem& ecosystem, world::SpeciesId species);

// Mates the creature with Creature::other. Gives false unless both may mate.
bool mate(Ecosystem& ecosystem, Slot slot);
// Gives false unless the mother's brood is due, and she is at a site that has room for it.
bool give_birth(Ecosystem& ecosystem, Slot slot);
void hatch_due_eggs(Ecosystem& ecosystem);

}  // namespace townsfolk::sim::creatures
