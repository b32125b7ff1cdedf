#pragma once

#include <cstdint>
#include <vector>

#include "base/slot.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/entity/roster.h"

namespace townsfolk::sim {

// Finds the place that is nearest on foot for one NPC, with its size and the blocks and gates that
// stop it. Any thread may ask.
class PlaceFinder {
 public:
  PlaceFinder(const world::World& world, const Roster& roster, const nav::Crowd& crowd);

  // Where a row would send the NPC from there, if no place were full.
  world::PlaceId nearest(Slot npc, world::DestinationId go, const nav::GroundPoint& from) const;
  // The same for a list of places. Gives kNoPlace if it is empty.
  world::PlaceId nearest(Slot npc, const world::Destination& among,
                         const nav::GroundPoint& from) const;
  // As World::nearest_on_foot(). It gives the same if the NPC can reach none of the open places.
  world::PlaceId nearest_open(Slot npc, const world::Destination& among,
                              const world::PlaceIndex& open, const nav::GroundPoint& from,
                              std::optional<world::PlaceId> in_line) const;

 private:
  const world::World& world_;
  const Roster& roster_;
  const nav::Crowd& crowd_;
  // By kind of body: the work that one choice may spend on routes.
  std::vector<std::uint32_t> allowances_;
};

}  // namespace townsfolk::sim
