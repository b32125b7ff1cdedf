#pragma once

#include "server/sim/inspect/reload_report.h"
#include "server/sim/town/town.h"
#include "server/world/change/inventory.h"

namespace townsfolk::sim {

// Fills in all but ReloadReport::undisturbed.
ReloadReport report_reload(const Town& previous, const Town& town);

// Adds what came back from one earlier town.
void add_recovery(const Town& town, std::span<const Slot> returned, const world::Recovery& recovery,
                  ReloadReport& reload_report);

}  // namespace townsfolk::sim
