#pragma once

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// Adds the sections of the town's own state, on which all other sections may rely: the clock, the
// avatars, the roster, the entities, their bodies and their decisions.
void add_town_sections(Town& town);

}  // namespace townsfolk::sim
