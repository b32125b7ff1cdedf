#pragma once

#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// One thought's worth of grazing. It ends the creature's task if that ends its meal.
void graze(Wildlife& wildlife, Slot slot);
// At the prey that it has run down. True if that is eaten.
bool strike(Wildlife& wildlife, Slot slot);

// Whether two creatures are near enough to touch.
bool is_beside(const Wildlife& wildlife, Slot slot, Slot other);

}  // namespace townsfolk::sim::fauna
