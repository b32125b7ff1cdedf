#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "server/sim/snapshot/save_file.h"
#include "server/sim/town/town.h"
#include "server/world/change/inventory.h"

// Saves a whole town, and fills an empty one: from its world's files, from a save, or from the town
// before a reload. The caller then tells Hooks::entered.
namespace townsfolk::sim {

// Also fills `durable`, if it is given, with the state that a reload reads.
void save_town(const Town& town, const SaveSink& sink, const RecordVisitor& visit,
               Snapshot* durable = nullptr);
// The town may go on before the result is called. The result keeps the town alive.
SaveWriter capture_town(std::shared_ptr<const Town> town, Cut::Buffers& buffers, bool has_records);
std::uint64_t hash_town(const Town& town);

void populate_town(Town& town);
// Gives kExactRestore, or kReload for the save of another build. Throws DamagedState.
Entry restore_town(Town& town, std::span<const std::byte> save);
// `state` is that of `previous`, or null.
void reload_town(Town& town, const Town& previous, const Snapshot* state);
// Gives the state that came with an NPC over a border, from this release or an earlier one. The
// traveller must outlive it.
Snapshot read_traveller(const Traveller& traveller, const WorldIndex& index);
// Takes back what an earlier reload dropped, and lists the NPCs that have returned.
std::vector<Slot> recover(Town& town, const Town& earlier, const world::Recovery& recovery);

}  // namespace townsfolk::sim
