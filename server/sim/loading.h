#pragma once

#include <cstddef>
#include <span>

#include "server/sim/snapshot/save_file.h"
#include "server/sim/town/town.h"
#include "server/world/change/inventory.h"

// Saves a whole town, and fills an empty one: from its world's files, from a save, or from the town
// before a reload. The caller then tells Hooks::entered.
namespace townsfolk::sim {

void save_town(const Town& town, const SaveSink& sink);
std::uint64_t hash_town(const Town& town);

void populate_town(Town& town);
// Gives kExactRestore, or kReload for the save of another build. Throws DamagedState.
Entry restore_town(Town& town, std::span<const std::byte> save);
void reload_town(Town& town, const Town& previous);
// Gives the state that came with an NPC over a border, from this release or an earlier one. The
// traveller must outlive it.
Snapshot read_traveller(const Traveller& traveller, const WorldIndex& index);
// Takes back what an earlier reload dropped, and lists the NPCs that have returned.
std::vector<Slot> recover(Town& town, const Town& earlier, const world::Recovery& recovery);

}  // namespace townsfolk::sim
