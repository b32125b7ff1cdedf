#pragma once

#include "tools/bench/clusters/lanes.h"

namespace townsfolk::bench {

// The load that the crossings and the drill put on two districts and two gateways.
struct BorderLoad {
  Lanes lanes;
  // The town's speed, as in `set_pace`.
  int speed = 1;
  int spectators = 0;
  int bots_per_gateway = 0;
  int lease_s = 5;
};

}  // namespace townsfolk::bench
