#pragma once

#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// The ground on which NPCs move at full detail, because a client may be watching it.
class DetailMap {
 public:
  // In a town of up to `full_detail_npcs_max` NPCs, all ground is at full detail.
  DetailMap(Town& town, std::int64_t full_detail_npcs_max);

  // Moves the crowd by one step, round the players and the other districts' NPCs.
  const nav::CrowdStep& step_crowd();

 private:
  Town& town_;
  std::int64_t full_detail_npcs_max_;
  std::vector<nav::WatchedSquare> squares_;
  std::vector<nav::Player> players_;
};

}  // namespace townsfolk::sim
