#pragma once

#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::report {

struct TreeFault {
  // An NPC or a creature.
  proto::NpcId npc = 0;
  proto::NameId role = 0;
  std::string message;  // "file:line: cause; remedy".
};

// The faults of the last tick. The town must record its trace.
std::vector<TreeFault> tree_faults(const sim::Simulation& town);

}  // namespace townsfolk::report
