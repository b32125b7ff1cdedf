#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "server/sim/town/town.h"

// Finds NPCs by name, in any letter case. An id in decimal is not a name.
namespace townsfolk::sim {

// Gives the world file's NPC with that name, even if it has been removed.
std::optional<proto::NpcId> file_npc_named(const world::World& world, std::string_view name);
// Gives the living NPCs with that name.
std::vector<Slot> npcs_named(const Town& town, std::string_view name);

}  // namespace townsfolk::sim
