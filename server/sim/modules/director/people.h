#pragma once

#include <absl/status/statusor.h>

#include "server/sim/module/module.h"

namespace townsfolk::v1 {
class RemoveNpc;
class SetAttributes;
class SpawnNpc;
}  // namespace townsfolk::v1

// The orders about single NPCs that leave nothing for the director to keep.
namespace townsfolk::sim {

// The slots of the living NPCs who have that name, in any letter case.
std::vector<world::NpcId> npcs_named(const Town& town, std::string_view name);

// For the flag, see proto::Order.
absl::StatusOr<world::NpcId> spawn_npc(const Services& services, const v1::SpawnNpc& order,
                                       bool from_first_release);
absl::Status remove_npc(const Services& services, const v1::RemoveNpc& order,
                        bool from_first_release);
absl::Status set_attributes(const Services& services, const v1::SetAttributes& order);

}  // namespace townsfolk::sim
