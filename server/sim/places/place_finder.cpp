#include "server/sim/places/place_finder.h"

#include <cmath>

namespace townsfolk::sim {
namespace {

constexpr int kPlacesTriedMax = 32;
constexpr int kWalksMeasuredMax = 8;
// A kind with more NPCs could change its row all in one tick, so its walks are not measured.
constexpr std::uint32_t kMeasuredPopulationMax = 5000;

}  // namespace

PlaceFinder::PlaceFinder(const world::World& world, const Roster& roster, const nav::Crowd& crowd)
    : world_(world), roster_(roster), crowd_(crowd), populations_(world.body_kinds.size()) {
  for (const world::Group& group : world.groups) populations_[group.body_kind] += group.count;
}

world::PlaceId PlaceFinder::nearest(Slot npc, world::DestinationId go,
                                    const nav::GroundPoint& from) const {
  return world::is_own(go) ? roster_.own_place(npc, go)
                           : nearest(npc, world_.destinations[go], from);
}

world::PlaceId PlaceFinder::nearest(Slot npc, const world::Destination& among,
                                    const nav::GroundPoint& from) const {
  return nearest_open(
      npc, among, among.index, from,
      among.index.nearest_open(nav::xz(from.position), world_.mesh->component(from.polygon)));
}

world::PlaceId PlaceFinder::nearest_open(Slot npc, const world::Destination& among,
                                         const world::PlaceIndex& open,
                                         const nav::GroundPoint& from,
                                         std::optional<world::PlaceId> in_line) const {
  const world::PlaceId usual = world_.nearest_on_foot(among, open, from, in_line);
  if (!in_line || among.places.size() < 2 || !crowd_.has_own_ground(npc)) return usual;

  const world::Group& group = roster_.group_of(npc);
  const bool measures = populations_[group.body_kind] <= kMeasuredPopulationMax;
  const auto line_m = [&](world::PlaceId place) {
    return nav::xz_length(nav::xz(world_.places[place].ground.position - from.position));
  };
  world::PlaceId best = usual;
  float best_m = INFINITY;
  int walks_left = measures ? kWalksMeasuredMax : 1;
  const auto offer = [&](world::PlaceId place) {
    const nav::GroundPoint& to = world_.places[place].ground;
    const float within_m = world_.kind_of(place).arrival_m();
    if (!crowd_.may_reach(npc, from, to, within_m)) return;
    --walks_left;
    const float walk_m = measures ? crowd_.walk_m(npc, from, to, within_m) : line_m(place);
    if (walk_m >= best_m) return;
    best = place;
    best_m = walk_m;
  };
  offer(usual);
  // A small body may pass from one of the level's components to another.
  const std::uint32_t component = group.radius_m < nav::kBodyRadiusM
                                      ? nav::kAnyComponent
                                      : world_.mesh->component(from.polygon);
  std::optional<world::PlaceId> place = open.nearest_open(nav::xz(from.position), component);
  for (int tried = 0; tried < kPlacesTriedMax && walks_left > 0; ++tried) {
    if (!place || line_m(*place) >= best_m) break;
    if (*place != usual) offer(*place);
    place = open.next_open(nav::xz(from.position), component, *place);
  }
  return best;
}

}  // namespace townsfolk::sim
