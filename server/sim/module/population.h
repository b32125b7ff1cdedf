#pragma once

#include <optional>
#include <string>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Brings townsfolk into the running town and takes them out of it, in every module.
class Population {
 public:
  Population(const Services& services, const Modules& modules)
      : services_(services), modules_(modules) {}

  // One like that entry of World::people. Without a position, it is put at the place of its row.
  // Needs Roster::has_room().
  world::NpcId spawn(std::uint32_t entry, std::string name,
                     const std::optional<nav::GroundPoint>& position);
  void remove(world::NpcId npc);
  // As remove(), for one who lives on in another district.
  void hand_on(world::NpcId npc);
  // The rest of spawn(), for one whom the roster, the crowd and the replicator have by its id.
  void give_life(world::NpcId npc, const std::optional<nav::GroundPoint>& position);

 private:
  const Services& services_;
  const Modules& modules_;
};

}  // namespace townsfolk::sim
