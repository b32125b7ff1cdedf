#pragma once

#include "server/sim/behaviour/behaviour_trees.h"

namespace townsfolk::saved {
class RunningTree;
}

namespace townsfolk::sim {

void save_tree(const SuspendedTree& tree, saved::RunningTree& out, SnapshotWriter& writer);

// Gives false if the saved tree cannot go on as that template of this world.
bool load_tree(const saved::RunningTree& in, const SnapshotReader& reader, behaviour::TreeId tree,
               SuspendedTree& out);

}  // namespace townsfolk::sim
