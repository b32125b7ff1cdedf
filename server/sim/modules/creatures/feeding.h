#pragma once

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// Grazes for the time of one thought. The creature's task ends when its meal does.
void graze(Ecosystem& ecosystem, Slot slot);
// Strikes at the prey that the creature has chased. Gives true if the prey is eaten.
bool strike(Ecosystem& ecosystem, Slot slot);

// Whether two creatures are near enough to touch.
bool is_beside(const Ecosystem& ecosystem, Slot slot, Slot other);

}  // namespace townsfolk::sim::creatures
