#pragma once

#include "tools/bench/clusters/audience.h"
#include "tools/bench/clusters/border_load.h"
#include "tools/bench/clusters/census.h"

namespace townsfolk::bench {

struct CrossingTally {
  // The number of crossings while every client watched.
  double crossings = 0;
  double seconds = 0;
  Audience::Totals spectators;
  // What `bot --json` printed, for each gateway.
  std::vector<std::map<std::string, double>> bots;
  Census census;
};

// Runs until so many NPCs have been handed over, or the time is up.
CrossingTally run_crossings(const BorderLoad& load, int crossings, double timeout_s);

}  // namespace townsfolk::bench
