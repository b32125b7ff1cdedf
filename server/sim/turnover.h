#pragma once

#include "server/sim/simulation.h"
#include "server/sim/succession.h"

namespace townsfolk::sim {

// All but Turnover::undisturbed.
Turnover find_turnover(const Town& previous, const Town& town, const Succession& succession);

// Adds what came back from one earlier town.
void add_recovery(const Town& town, std::span<const NpcId> returned,
                  const world::Recovery& recovery, Turnover& turnover);

}  // namespace townsfolk::sim
