#pragma once

#include <cstdint>
#include <set>

#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {

using NpcIds = std::set<std::uint32_t>;

// Those of a world file with so many people.
NpcIds first_ids(int count);

// Both are 0 if each NPC exists exactly once.
struct Census {
  // Expected, but not listed by `find_npcs` or not counted by any holder.
  int lost = 0;
  // Counted by the holders beyond those, or listed though not expected.
  int extra = 0;
};

// Pauses the town by way of a gateway, lets the hand-overs end, counts, and lets the town go on.
Census take_census(Cluster& cluster, const NpcIds& expected);

}  // namespace townsfolk::bench
