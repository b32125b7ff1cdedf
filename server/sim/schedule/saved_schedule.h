#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "server/sim/snapshot/sections.h"
#include "server/world/rules/world.h"

namespace townsfolk::saved {
class Schedule;
}

// Saves the schedule that an NPC has in place of its entry's: one of the world's by its name, and
// any other with its rows.
namespace townsfolk::sim {

void save_own_schedule(const world::Schedule& own, saved::Schedule& out, SnapshotWriter& writer);

// The error says what the schedule needs and the world no longer has.
absl::StatusOr<std::shared_ptr<const world::Schedule>> load_own_schedule(
    const saved::Schedule& in, const SnapshotReader& reader, const world::Group& group);

}  // namespace townsfolk::sim
