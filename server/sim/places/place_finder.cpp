#include "server/sim/places/place_finder.h"

#include <cmath>

namespace townsfolk::sim {
namespace {

constexpr int kPlacesTriedMax = 32;
constexpr int kWalksMeasuredMax = 8;
// All NPCs of a kind may change their rows in one tick, so they share this much work on routes. A
// kind whose share is too small for a route measures none.
constexpr std::uint32_t kWorkPerKind = 600'000;
constexpr std::uint32_t kAllowanceMin = 120;
// A walk that was not measured counts as this much longer than its straight line.
constexpr float kUnmeasuredM = 4 * nav::kLevelExtentMaxM;

std::vector<std::uint32_t> allowances_of(const world::World& world) {
  std::vector<std::uint32_t> shares(world.body_kinds.size(), world.spawn_room + 1);
  for (const world::Group& group : world.groups) shares[group.body_kind] += group.count;
  for (std::uint32_t& share : shares) share = kWorkPerKind / share;
  return shares;
}

}  // namespace

PlaceFinder::PlaceFinder(const world::World& world, const Roster& roster, const nav::Crowd& crowd)
    : world_(world), roster_(roster), crowd_(crowd), allowances_(allowances_of(world)) {}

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
  std::uint32_t work_left = allowances_[group.body_kind];
  const bool measures = work_left >= kAllowanceMin;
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
    nav::MeasuredWalk walk;
    if (measures && work_left > 0) {
      // The first walk leaves some work for the others.
      walk =
          crowd_.measure_walk(npc, from, to, within_m, place == usual ? work_left / 2 : work_left);
      work_left -= std::min(walk.work, work_left);
    } else if (measures && crowd_.can_walk_straight(npc, from, to)) {
      walk.length_m = line_m(place);
    }
    const bool is_as_usual = place == usual && std::isfinite(walk.length_m) && !walk.is_diverted &&
                             group.radius_m == nav::kBodyRadiusM;
    if (is_as_usual) walks_left = 0;
    const float walk_m = std::min(walk.length_m, kUnmeasuredM + line_m(place));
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
