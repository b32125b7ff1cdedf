#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::whole {

// Tracks each NPC through the changes of world, and throws if one is altered or lost.
class NpcTracker {
 public:
  using WasOrderedOut = std::function<bool(proto::NpcId)>;

  // Call after each tick, and after each start.
  void inspect(const sim::Simulation& town, const WasOrderedOut& was_ordered_out);
  // How often an NPC that a change had dropped has come back.
  std::uint64_t returns() const { return returns_; }

 private:
  struct Person {
    // The NPC's role, name, home and personality, none of which may change.
    std::string identity;
    // The director only ever raises this attribute.
    double mark = 0;
    bool present = true;
  };

  void check_ids(const world::World& world);
  void check_person(const sim::NpcRecord& npc);

  // Every id that each entry has had, in order. An entry's key is its role and its schedule.
  std::map<std::string, std::vector<proto::NpcId>> ids_by_entry_;
  std::map<proto::NpcId, Person> people_;
  std::set<proto::NpcId> removed_;
  std::uint64_t returns_ = 0;
};

}  // namespace townsfolk::whole
