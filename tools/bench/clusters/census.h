#pragma once

#include <cstdint>
#include <set>

#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {

using NpcIds = std::set<std::uint32_t>;

// Returns the ids of a world file with that many people.
NpcIds first_ids(int count);

// Both counts are 0 if each NPC exists exactly once.
struct Census {
  // NPCs that are expected, but that `find_npcs` does not list or no holder counts.
  int lost = 0;
  // NPCs that the holders count beyond the expected ones, or that are listed but not expected.
  int extra = 0;
};

// Pauses the town by way of a gateway, lets the hand-overs end, counts, and lets the town go on.
Census take_census(Cluster& cluster, const NpcIds& expected);

}  // namespace townsfolk::bench
