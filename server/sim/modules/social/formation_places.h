#pragma once

#include <span>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// Gives each of these walkers its place in the party's formation. The first leads.
void place_in_formation(const Town& town, const world::PartyRule& rule,
                        std::span<const Slot> walkers, std::vector<nav::FormationPlace>& places);

}  // namespace townsfolk::sim
