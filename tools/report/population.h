#pragma once

#include <string>

#include "server/sim/simulation.h"
#include "tools/report/plot.h"

namespace townsfolk::report {

// Plots each species' population against the food of the habitats, over a run.
class PopulationPlot {
 public:
  // The world must have habitats. `ticks` is the length of the run.
  PopulationPlot(const world::World& world, proto::Tick ticks);

  // Call at the start, and after each tick.
  void add(const sim::Simulation& town);
  std::string svg() const { return plot_.svg(); }

 private:
  proto::Tick ticks_per_sample_;
  // Each habitat has a line of its own, unless there are too many to tell apart.
  std::size_t food_lines_;
  Plot plot_;
};

// Returns a line for each species and each habitat, or nothing if the world has none.
std::string census_text(const v1::Census& census);

}  // namespace townsfolk::report
