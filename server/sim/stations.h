#pragma once

#include <vector>

#include "cognition/common/state_stream.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/crowd/huge_pages.h"
#include "server/world/world.h"

namespace townsfolk::sim {

using world::NpcId;
using world::PlaceId;

// Where each NPC's template acts, and the walks that lead there. All but `set` may be called from
// several threads for different NPCs.
class Stations {
 public:
  Stations(const world::World& world, std::uint32_t slots);

  // `post` is the NPC's own spot at the place. `company` counts all whom a schedule sent there.
  void set(NpcId npc, PlaceId place, const nav::GroundPoint& post, std::uint32_t company = 1);
  PlaceId place(NpcId npc) const { return places_[npc]; }

  nav::Goal post(NpcId npc) const;
  // A spot to which the way does not lead over a stage or through its ring, if it can find one.
  nav::Goal spot_clear_of_stages(PlaceId place, const nav::GroundPoint& from, Random& random) const;
  // Where a row's walk ends: the edge of the place, or the nearest point of its route.
  nav::Goal entrance(PlaceId place, const nav::GroundPoint& from, std::uint32_t company) const;
  nav::Goal door(PlaceId place) const;
  // Just outside the place, on the side from which the NPC comes.
  nav::Goal waiting_spot(PlaceId place, const nav::GroundPoint& from, Random& random) const;

  // The point of the route that the NPC is making for, or the next if it is there. Needs a route.
  nav::Goal next_waypoint(NpcId npc, const nav::GroundPoint& from);

  // After a reload, at the same place: takes up the post that it had.
  void inherit(NpcId npc, const nav::GroundPoint& post, const Stations& previous, NpcId former);
  void carry_state(NpcId npc, StateStream& stream);

 private:
  nav::Goal spot(PlaceId place, Random& random) const;

  const world::World& world_;
  std::vector<PlaceId> stage_in_;  // By place: the nearest stage that reaches into it, if any.
  std::vector<PlaceId> places_;
  nav::HugeVector<nav::GroundPoint> posts_;
  std::vector<float> settle_m_;
  std::vector<std::uint16_t> waypoints_;
};

// The radius of the disc that so many people fill.
float throng_radius_m(std::uint32_t people);

}  // namespace townsfolk::sim
