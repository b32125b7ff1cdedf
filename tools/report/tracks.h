#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::report {

// Writes where each NPC that is out of doors stands, as CSV.
class TrackWriter {
 public:
  // Writes the header.
  TrackWriter(const world::World& world, proto::Tick every, std::ostream& out);

  // Call at the start, and after each tick.
  void add(const sim::Simulation& town);

 private:
  proto::Tick every_;
  std::ostream& out_;
  // The names are kept as cells.
  std::vector<std::string> roles_;
  std::vector<std::string> templates_;
};

}  // namespace townsfolk::report
