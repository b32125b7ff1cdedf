#pragma once

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::saved {
class Creatures;
}

namespace townsfolk::sim::creatures {

// Adds the sections of creatures.proto to the town.
void add_sections(Ecosystem& ecosystem);

void save_creatures(const Ecosystem& ecosystem, saved::Creatures& out, SnapshotWriter& writer);
// Takes the creatures and eggs of each species that has kept its name, up to its cap. In an undo,
// it takes only those that SnapshotReader::recovery names.
void load_creatures(Ecosystem& ecosystem, const saved::Creatures& in, SnapshotReader& reader);

}  // namespace townsfolk::sim::creatures
