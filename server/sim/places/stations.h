#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <vector>

#include "base/aligned_allocator.h"
#include "base/slot.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

using world::PlaceId;

// Where an activity acts.
struct Station {
  PlaceId place = world::kNoPlace;
  // The NPC's own spot at the place, and how near to it is near enough in a throng.
  nav::GroundPoint post;
  float settle_m = 0;
  // The point of the place's route that the NPC is making for, and whether that walk has ended.
  std::uint16_t waypoint = 0;
  bool waypoint_visited = false;
};

// The station of each NPC's top activity, and the walks that lead there. Several threads may call
// it, for different NPCs.
class Stations {
 public:
  Stations(const world::World& world, std::uint32_t slots);

  // `post` is the NPC's own spot at the place. `company` counts all whom a schedule sent there.
  void set(Slot npc, PlaceId place, const nav::GroundPoint& post, std::uint32_t company = 1);
  PlaceId place(Slot npc) const { return stations_[npc].place; }
  Station& operator[](Slot npc) { return stations_[npc]; }
  const Station& operator[](Slot npc) const { return stations_[npc]; }
  const base::AlignedVector<Station>& all() const { return stations_; }

  nav::WalkGoal post(Slot npc) const;
  // The direction that the NPC's place faces, if it has one.
  std::optional<glm::vec2> front(Slot npc) const;
  // A spot to which the way does not lead over a stage or through its ring, if it can find one.
  nav::WalkGoal spot_clear_of_stages(PlaceId place, const nav::GroundPoint& from,
                                     Random& random) const;
  // The turns and then the end of a walk to a random spot, such that strollers are evenly spread.
  // Empty if the place has no room for one, or if `from` is outside it.
  std::vector<nav::GroundPoint> stroll(PlaceId place, const nav::GroundPoint& from,
                                       Random& random) const;
  // A random spot in a throng of that radius round the place, and not beyond a wall or a gate.
  nav::GroundPoint spot_in_throng(PlaceId place, float throng_m, Random& random) const;
  // The spot of one of several who stand together. The first has the centre.
  nav::GroundPoint spot_in_circle(const nav::GroundPoint& centre, std::size_t number) const;
  // Where a row's walk ends: the edge of the place, or the nearest point of its route.
  nav::WalkGoal entrance(PlaceId place, const nav::GroundPoint& from, std::uint32_t company) const;
  // Whether so many NPCs would block the way in if they stopped at the edge of the place.
  bool is_crowded(PlaceId place, std::uint32_t company) const;
  nav::WalkGoal door(PlaceId place) const;
  // Gives a spot just outside the place, on the side from which the NPC comes.
  nav::WalkGoal waiting_spot(PlaceId place, const nav::GroundPoint& from, Random& random) const;

  // Gives the point of the route that the NPC is making for, or the next if it has been there. It
  // passes over points for which `may_reach` is false, and gives nothing if no other is left.
  std::optional<nav::WalkGoal> next_waypoint(
      Slot npc, const nav::GroundPoint& from,
      absl::FunctionRef<bool(const nav::GroundPoint&)> may_reach);

  // Starts to bring what a stroll reads of the NPC's place into the cache.
  void prefetch_place(Slot npc) const;

 private:
  float post_settle_m(PlaceId place, const nav::GroundPoint& post, std::uint32_t company) const;
  // The place's centre, or a random point of its route.
  const nav::GroundPoint& draw_centre(PlaceId place, Random& random) const;
  nav::WalkGoal spot(PlaceId place, Random& random) const;

  const world::World& world_;
  std::vector<PlaceId> stage_in_;  // By place: the nearest stage that reaches into it, if any.
  // By place. It is small enough to stay in the cache, as the places are not.
  std::vector<bool> has_front_;
  base::AlignedVector<Station> stations_;
};

// The radius of the disc that so many people fill.
float throng_radius_m(std::uint32_t people);

}  // namespace townsfolk::sim
