#pragma once

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::saved {
class Creatures;
}

namespace townsfolk::sim::creatures {

// Adds the sections of creatures.proto to the town.
void add_sections(Ecosystem& ecosystem);

// Gives a function that saves the creatures as they were at the cut, and visits their records.
std::function<void(saved::Creatures&, SnapshotWriter&, const RecordVisitor&)> capture_creatures(
    const Ecosystem& ecosystem, Cut& cut);
// Takes the creatures and eggs of each species that has kept its name, up to its cap. In an undo,
// it takes only those that SnapshotReader::recovery names.
void load_creatures(Ecosystem& ecosystem, const saved::Creatures& in, SnapshotReader& reader);

}  // namespace townsfolk::sim::creatures
