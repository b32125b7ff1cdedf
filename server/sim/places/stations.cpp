#include "server/sim/places/stations.h"

#include <algorithm>
#include <cmath>

#include "aoi/prefetch.h"
#include "server/nav/crowd/narrows.h"
#include "server/sim/places/strolls.h"

namespace townsfolk::sim {
namespace {

constexpr float kWaypointSettleM = 1.5F;
constexpr int kSpotTriesMax = 8;

// The ring of a stage and some room round it, which strollers keep out of.
Disc ring_of(const world::World& world, PlaceId stage) {
  constexpr float kElbowRoomM = 0.75F;
  if (stage == world::kNoPlace) return {};
  return {nav::xz(world.places[stage].ground.position),
          world.kind_of(stage).outer_ring_radius_m() + kElbowRoomM};
}

std::size_t nearest_waypoint(const world::PlaceKind& kind, const nav::GroundPoint& from) {
  const auto distance_m = [&](const nav::GroundPoint& point) {
    return nav::distance_between(point.position, from.position);
  };
  return std::ranges::min_element(kind.route, {}, distance_m) - kind.route.begin();
}

// Spots keep this far inside the radius, so that one who stops short is still in the place.
float inset_m(const world::PlaceKind& kind) { return std::min(1.0F, kind.radius_m / 2); }

// The `settle_m` with which a walker stops within `reach_m` of its goal, even behind a throng.
float settle_within_m(float arrive_m, float reach_m) {
  return arrive_m + std::max(reach_m - arrive_m, 0.0F) / nav::kWalledOutSettle;
}

std::vector<PlaceId> find_stages(const world::World& world) {
  std::vector<world::PlaceIndex::Entry> entries;
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    if (!world.kind_of(place).event) continue;
    entries.push_back({place, 0, nav::xz(world.places[place].ground.position)});
  }
  std::vector<PlaceId> stage_in(world.places.size(), world::kNoPlace);
  if (entries.empty()) return stage_in;
  const world::PlaceIndex stages(std::move(entries));
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    if (world.kind_of(place).event) continue;
    const glm::vec3 centre = world.places[place].ground.position;
    const PlaceId stage = *stages.nearest_open(nav::xz(centre), 0);
    if (nav::distance_between(centre, world.places[stage].ground.position) <
        world.kind_of(place).radius_m + world.kind_of(stage).outer_ring_radius_m()) {
      stage_in[place] = stage;
    }
  }
  return stage_in;
}

}  // namespace

float throng_radius_m(std::uint32_t people) {
  return 0.4F * std::sqrt(static_cast<float>(std::max(people, 1U) - 1));
}

Stations::Stations(const world::World& world, std::uint32_t slots)
    : world_(world), stage_in_(find_stages(world)), stations_(slots) {
  has_front_.reserve(world.places.size());
  for (const world::Place& each : world.places) has_front_.push_back(each.facing != glm::vec2(0));
}

float Stations::post_settle_m(PlaceId place, const nav::GroundPoint& post,
                              std::uint32_t company) const {
  const world::PlaceKind& kind = world_.kind_of(place);
  const float throng_m = throng_radius_m(company);
  if (!is_crowded(place, company)) {
    return world::kArrivalM + (2 * throng_m > kind.radius_m ? throng_m : inset_m(kind) / 2);
  }
  // The NPC may stop short of its post, but only inside the place, or in a throng that overflows
  // it.
  const float edge_m = throng_m > kind.radius_m ? 1.25F * throng_m + 1 : kind.radius_m;
  const glm::vec3 centre = world_.places[place].ground.position;
  return settle_within_m(world::kArrivalM, edge_m - nav::distance_between(post.position, centre));
}

void Stations::set(Slot npc, PlaceId place, const nav::GroundPoint& post, std::uint32_t company) {
  stations_[npc] = {place, post, post_settle_m(place, post, company),
                    static_cast<std::uint16_t>(nearest_waypoint(world_.kind_of(place), post))};
}

void Stations::prefetch_place(Slot npc) const {
  const PlaceId place = stations_[npc].place;
  if (place == world::kNoPlace) return;
  aoi::prefetch(&world_.places[place].kind);
  aoi::prefetch(&world_.places[place].ground);
  aoi::prefetch(&stage_in_[place]);
}

nav::WalkGoal Stations::post(Slot npc) const {
  return {stations_[npc].post, world::kArrivalM, stations_[npc].settle_m};
}

std::optional<glm::vec2> Stations::front(Slot npc) const {
  if (place(npc) == world::kNoPlace || !has_front_[place(npc)]) return std::nullopt;
  return world_.places[place(npc)].facing;
}

const nav::GroundPoint& Stations::draw_centre(PlaceId place, Random& random) const {
  const std::vector<nav::GroundPoint>& route = world_.kind_of(place).route;
  return route.empty() ? world_.places[place].ground : route[random.below(route.size())];
}

nav::WalkGoal Stations::spot(PlaceId place, Random& random) const {
  const world::PlaceKind& kind = world_.kind_of(place);
  const nav::GroundPoint& centre = draw_centre(place, random);
  if (kind.radius_m <= world::kArrivalM) return {centre};
  return {world_.mesh->random_point_near(centre, kind.radius_m - inset_m(kind), random)};
}

nav::GroundPoint Stations::spot_in_throng(PlaceId place, float throng_m, Random& random) const {
  const nav::GroundPoint& centre = draw_centre(place, random);
  for (int tries = 0; tries < kSpotTriesMax; ++tries) {
    const nav::GroundPoint point = world_.mesh->random_point_near(centre, throng_m, random);
    if (nav::share_open_ground(*world_.mesh, point, centre)) return point;
  }
  return spot(place, random).point;
}

// The spots lie on a spiral, as the seeds of a sunflower do.
nav::GroundPoint Stations::spot_in_circle(const nav::GroundPoint& centre,
                                          std::size_t number) const {
  constexpr float kGoldenAngleRad = 2.39996F;
  const float angle = kGoldenAngleRad * static_cast<float>(number);
  const float radius_m = number == 0 ? 0 : 0.5F * std::sqrt(static_cast<float>(number + 1));
  return world_.mesh->slide(
      centre, nav::xz(centre.position) + radius_m * glm::vec2(std::cos(angle), std::sin(angle)));
}

std::vector<nav::GroundPoint> Stations::stroll(PlaceId place, const nav::GroundPoint& from,
                                               Random& random) const {
  constexpr float kRadiusMinM = 2;
  const world::PlaceKind& kind = world_.kind_of(place);
  if (!kind.route.empty() || kind.radius_m < kRadiusMinM) return {};
  const nav::GroundPoint& centre = world_.places[place].ground;
  // A walker passes outside each turn, by more after a longer leg.
  const float margin_m = std::clamp(0.025F * kind.radius_m, 0.4F, 1.2F);
  const Disc area{nav::xz(centre.position), kind.radius_m - margin_m};
  const Disc ring = ring_of(world_, stage_in_[place]);
  std::vector<nav::GroundPoint> points;
  for (int tries = 0; tries < kSpotTriesMax; ++tries) {
    if (!draw_stroll(*world_.mesh, area, ring, from, random, points)) continue;
    // A spot behind a wall, or on another floor, is not in the place.
    if (world_.mesh->can_walk_straight(centre, points.back())) return points;
  }
  return {};
}

nav::WalkGoal Stations::spot_clear_of_stages(PlaceId place, const nav::GroundPoint& from,
                                             Random& random) const {
  nav::WalkGoal goal = spot(place, random);
  if (stage_in_[place] == world::kNoPlace) return goal;
  const auto [centre, clear_m] = ring_of(world_, stage_in_[place]);
  const glm::vec2 start = nav::xz(from.position);
  for (int tries = 1; tries < kSpotTriesMax; ++tries, goal = spot(place, random)) {
    const glm::vec2 end = nav::xz(goal.point.position);
    const glm::vec2 nearest = nav::nearest_on_segment(start, end, centre);
    // One who is already inside the ring may walk straight out of it.
    const bool passes_clear = nearest == start || nav::xz_length(nearest - centre) > clear_m;
    if (passes_clear && nav::xz_length(end - centre) > clear_m) break;
  }
  return goal;
}

nav::WalkGoal Stations::entrance(PlaceId place, const nav::GroundPoint& from,
                                 std::uint32_t company) const {
  const world::PlaceKind& kind = world_.kind_of(place);
  const float arrive_m = kind.arrival_m();
  return {
      kind.route.empty() ? world_.places[place].ground : kind.route[nearest_waypoint(kind, from)],
      arrive_m, std::max(arrive_m, world::kArrivalM + throng_radius_m(company))};
}

bool Stations::is_crowded(PlaceId place, std::uint32_t company) const {
  constexpr std::uint32_t kCompanyMin = 8;
  const world::PlaceKind& kind = world_.kind_of(place);
  return kind.route.empty() && company >= kCompanyMin &&
         3 * throng_radius_m(company) > kind.radius_m;
}

nav::WalkGoal Stations::door(PlaceId place) const {
  constexpr float kDoorwayM = 1;
  const float within_m = world_.kind_of(place).arrival_m();
  const float arrive_m = std::min(within_m, kDoorwayM);
  return {world_.places[place].ground, arrive_m, settle_within_m(arrive_m, within_m)};
}

nav::WalkGoal Stations::waiting_spot(PlaceId place, const nav::GroundPoint& from,
                                     Random& random) const {
  const nav::GroundPoint& centre = world_.places[place].ground;
  const glm::vec2 outward = nav::xz(from.position - centre.position);
  const float angle = std::atan2(outward.y, outward.x) + random.between(-1.2F, 1.2F);
  const float distance_m = world_.kind_of(place).radius_m + random.between(1.5F, 3.5F);
  const glm::vec2 target =
      nav::xz(centre.position) + distance_m * glm::vec2(std::cos(angle), std::sin(angle));
  return {world_.mesh->slide(centre, target), world::kArrivalM, 4};
}

std::optional<nav::WalkGoal> Stations::next_waypoint(
    Slot npc, const nav::GroundPoint& from,
    absl::FunctionRef<bool(const nav::GroundPoint&)> may_reach) {
  Station& station = stations_[npc];
  const std::vector<nav::GroundPoint>& route = world_.kind_of(station.place).route;
  const nav::GroundPoint& current = route[station.waypoint];
  const bool is_done =
      station.waypoint_visited ||
      (nav::distance_between(from.position, current.position) <= 2 * kWaypointSettleM &&
       world_.mesh->can_walk_straight(from, current));
  const std::size_t first_ahead = is_done && route.size() > 1 ? 1 : 0;
  for (std::size_t ahead = first_ahead; ahead < route.size(); ++ahead) {
    const std::size_t waypoint = (station.waypoint + ahead) % route.size();
    if (!may_reach(route[waypoint])) continue;
    station.waypoint = waypoint;
    station.waypoint_visited = false;
    return nav::WalkGoal{route[waypoint], world::kArrivalM, kWaypointSettleM, 1, true};
  }
  return std::nullopt;
}

}  // namespace townsfolk::sim
