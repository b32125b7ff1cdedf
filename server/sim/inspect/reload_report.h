#pragma once

#include "server/sim/simulation.h"
#include "server/sim/town/reload_map.h"

namespace townsfolk::sim {

// All but ReloadReport::undisturbed.
ReloadReport find_turnover(const Town& previous, const Town& town, const ReloadMap& reload_map);

// Adds what came back from one earlier town.
void add_recovery(const Town& town, std::span<const NpcId> returned,
                  const world::Recovery& recovery, ReloadReport& reload_report);

}  // namespace townsfolk::sim
