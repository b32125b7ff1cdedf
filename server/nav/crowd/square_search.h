#pragma once

#include <span>
#include <vector>

#include "server/nav/crowd/agents.h"

namespace townsfolk::nav {

// One search for the agents near a point. It reads the lists, and then the bodies, each all at
// once, so that their cache misses overlap.
class SquareSearch {
 public:
  // Gives the calling thread's own, with no lists.
  static SquareSearch& start();

  void add(std::span<const AgentIndex> list);
  // Adds the lists of the tiles that may hold an agent of the square.
  void add_tiles(const Agents& agents, glm::vec2 centre, float reach_m, bool are_present);
  // Gives the agents of those lists that are in the square.
  std::span<const Located> keep_square(const Agents& agents, glm::vec2 centre, float reach_m);

 private:
  std::vector<std::span<const AgentIndex>> lists_;
  std::vector<AgentIndex> listed_;
  std::vector<Located> found_;
};

}  // namespace townsfolk::nav
