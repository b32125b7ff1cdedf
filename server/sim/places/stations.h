#pragma once

#include <vector>

#include "base/huge_pages.h"
#include "base/state_stream.h"
#include "server/nav/crowd/crowd_types.h"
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
  // The turns and then the end of a walk to a random spot, such that strollers are evenly spread.
  // Empty if the place has no room for one, or if `from` is outside it.
  std::vector<nav::GroundPoint> stroll(PlaceId place, const nav::GroundPoint& from,
                                       Random& random) const;
  // A random spot in a throng of that radius round the place, and not beyond a wall or a gate.
  nav::GroundPoint spot_in_throng(PlaceId place, float throng_m, Random& random) const;
  // Where a row's walk ends: the edge of the place, or the nearest point of its route.
  nav::Goal entrance(PlaceId place, const nav::GroundPoint& from, std::uint32_t company) const;
  // Whether so many would block the way in if they stopped at the edge of the place.
  bool is_crowded(PlaceId place, std::uint32_t company) const;
  nav::Goal door(PlaceId place) const;
  // Just outside the place, on the side from which the NPC comes.
  nav::Goal waiting_spot(PlaceId place, const nav::GroundPoint& from, Random& random) const;

  // The point of the route that the NPC is making for, or the next if it is there. Needs a route.
  nav::Goal next_waypoint(NpcId npc, const nav::GroundPoint& from);

  // After a reload, at the same place: takes up the post that it had.
  void inherit(NpcId npc, const nav::GroundPoint& post, const Stations& previous, NpcId former);
  void serialize(NpcId npc, StateStream& stream);

 private:
  float post_settle_m(PlaceId place, const nav::GroundPoint& post, std::uint32_t company) const;
  // The place's centre, or a random point of its route.
  const nav::GroundPoint& draw_centre(PlaceId place, Random& random) const;
  nav::Goal spot(PlaceId place, Random& random) const;

  const world::World& world_;
  std::vector<PlaceId> stage_in_;  // By place: the nearest stage that reaches into it, if any.
  std::vector<PlaceId> places_;
  base::HugeVector<nav::GroundPoint> posts_;
  std::vector<float> settle_m_;
  std::vector<std::uint16_t> waypoints_;
};

// The radius of the disc that so many people fill.
float throng_radius_m(std::uint32_t people);

}  // namespace townsfolk::sim
