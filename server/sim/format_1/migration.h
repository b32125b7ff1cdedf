#pragma once

#include <cstddef>
#include <span>

#include "server/sim/snapshot/snapshot.h"
#include "server/sim/snapshot/world_index.h"

// Reads the state that release 0.1.0 stored. Nothing here changes when the simulation does.
namespace townsfolk::sim::format_1 {

// Turns the body of a save of version 1 into durable state. `index` is of the world that the save's
// own files give. `keeps_creatures` is false for a cluster's districts other than the first, whose
// saves have none. Throws DamagedState.
Snapshot migrate_save(std::span<const std::byte> body, const WorldIndex& index,
                      bool keeps_creatures);

// What release 0.1.0 sent with an NPC that crossed a border.
struct Traveller {
  proto::NpcId id = 0;
  proto::Tick tick = 0;
  std::uint32_t entry = 0;
  std::uint64_t build = 0;
  std::span<const std::byte> state;
};

// Turns it into durable state. Throws DamagedState, also if `build` is of another world or release.
Snapshot migrate_traveller(const Traveller& traveller, const WorldIndex& index);

}  // namespace townsfolk::sim::format_1
