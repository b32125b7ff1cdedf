#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::report {

// Writes what happens as JSON Lines.
class TraceWriter {
 public:
  TraceWriter(const world::World& world, std::ostream& out);

  // Call at the start, and after each tick.
  void add(const sim::Simulation& town);

 private:
  void add_subject(proto::NpcId id, proto::NameId role);
  void add_position(glm::vec3 position);
  void add_fields(const sim::Note& note);
  void add_fields(const sim::TraceEvent& traced);

  const world::World& world_;
  std::ostream& out_;
  // The names of roles, templates and places are kept as quoted JSON strings.
  std::vector<std::string> roles_;
  std::vector<std::string> templates_;
  std::vector<std::string> places_;
  std::string line_;
};

}  // namespace townsfolk::report
