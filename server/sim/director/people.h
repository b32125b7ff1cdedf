#pragma once

#include <absl/status/statusor.h>

#include "server/sim/faculty.h"

namespace townsfolk::v1 {
class RemoveNpc;
class SetAttributes;
class SpawnNpc;
}  // namespace townsfolk::v1

// The orders about single NPCs that leave nothing for the director to keep.
namespace townsfolk::sim {

absl::StatusOr<world::NpcId> spawn_npc(const Core& core, const v1::SpawnNpc& order);
absl::Status remove_npc(const Core& core, const v1::RemoveNpc& order);
absl::Status set_attributes(const Core& core, const v1::SetAttributes& order);

}  // namespace townsfolk::sim
