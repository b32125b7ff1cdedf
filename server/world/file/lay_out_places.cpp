#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>

#include "base/file_scope.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

// A point this near the ground is moved onto it, since a body cannot stand against a wall.
constexpr float kSnapM = 1;
// From the middle of a piece of furniture to the ground beside it. It is less than a storey.
constexpr float kBesideFurnitureM = 1.75F;

std::int64_t scaled_count(const PlaceEntry& entry, double scale) {
  if (!entry.count) return 1;
  // The count is rounded up, so that there are still enough stalls for the merchants.
  return std::max<std::int64_t>(1, std::ceil(static_cast<double>(*entry.count) * scale - 1e-6));
}

class PlaceLayout {
 public:
  explicit PlaceLayout(Loading& loading)
      : loading_(loading), world_(loading.world), mesh_(*loading.world.mesh) {
    for (const PlaceEntry& entry : loading.place_entries) {
      if (!entry.count) names_.insert(entry.name);
      if (entry.at && entry.inside != nullptr) add_to_room(entry.inside->text, entry.at->xz);
    }
    for (const PlaceEntry& entry : loading.place_entries) {
      if (entry.at && rooms_.contains(entry.name)) add_to_room(entry.name, entry.at->xz);
    }
    for (const YamlNode* node : loading.numbered_names) {
      const std::size_t dash = node->text.rfind('-');
      std::int64_t& highest = highest_named_[node->text.substr(0, dash)];
      if (std::int64_t number = 0; absl::SimpleAtoi(node->text.substr(dash + 1), &number)) {
        highest = std::max(highest, number);
      }
    }
  }

  void add(PlaceEntry& entry) {
    for (const WrittenPoint& point : entry.route) {
      if (const auto ground = settle(entry, point, kSnapM)) entry.kind.route.push_back(*ground);
    }
    std::optional<nav::GroundPoint> ground;
    if (entry.at) {
      // The middle of a table may be off the ground, as its seats may be.
      float within_m = std::max(kSnapM, entry.kind.radius_m);
      for (const SeatRule& seat : entry.kind.seats) {
        within_m = std::max(within_m, glm::length(seat.at) + kSeatReachM);
      }
      ground = settle(entry, *entry.at, within_m);
    } else if (!entry.kind.route.empty()) {
      ground = entry.kind.route.front();
    }
    if (!loading_.ok()) return;
    world_.kinds.push_back(entry.kind);
    // A save finds a place by its name, so only the first of a level's copies keeps that.
    const bool keeps_name = !entry.name.empty() && names_given_.insert(entry.name).second;
    if (ground) {
      add_place(entry,
                {keeps_name ? entry.name : numbered_name(entry), *ground, 0, facing_of(entry)});
    }
    if (!entry.count) return;
    for (std::int64_t i = count_of(entry); i > 0; --i) {
      add_place(entry, scatter(entry, numbered_name(entry)));
    }
  }

 private:
  // Scaling down keeps the numbered places that people name, such as house-40.
  std::int64_t count_of(const PlaceEntry& entry) {
    const std::int64_t named = highest_named_[entry.label()] - numbers_[entry.label()];
    return std::max(scaled_count(entry, loading_.scale), std::min(named, entry.count.value_or(1)));
  }

  bool stands_on_ground(const PlaceEntry& entry, const WrittenPoint& point) const {
    constexpr float kOnGroundM = 0.3F;
    return !entry.is_solid && point.nearest_on(mesh_, kOnGroundM);
  }

  std::optional<nav::GroundPoint> settle(const PlaceEntry& entry, const WrittenPoint& point,
                                         float within_m) const {
    if (entry.from_level && point.height && !stands_on_ground(entry, point)) {
      // The inside or the top of a piece of furniture may be ground that nobody can reach.
      const auto beside = mesh_.nearest(glm::vec3(point.xz.x, *point.height, point.xz.y),
                                        kBesideFurnitureM, nav::Mesh::main_component());
      if (beside) return beside;
    }
    if (const auto ground = point.nearest_on(mesh_, within_m)) return ground;
    if (loading_.read.diagnostics().error_count() > Diagnostics::kListedMax) return std::nullopt;
    const nav::GroundPoint ground = *point.nearest_on(mesh_, 8 * nav::kLevelExtentMaxM);
    if (entry.is_solid) return ground;
    const std::string problem =
        fmt::format("{} at [{:g}, {:g}] is off the ground, in a wall or outside the map",
                    quote(entry.label()), point.xz.x, point.xz.y);
    const std::string nearest_ground = fmt::format("[{:.1f}, {:.1f}, {:.1f}]", ground.position.x,
                                                   ground.position.y, ground.position.z);
    // A level's objects often stand on blocked tiles.
    if (entry.from_level) {
      loading_.read.warning(
          point.written_at,
          fmt::format("the level's object {}; its place is put at {}", problem, nearest_ground));
      return ground;
    }
    // A saved world must open, even if its level now gives less ground than when it was saved.
    if (base::FileScope::reads_copies()) return ground;
    loading_.read.error(
        point.written_at,
        fmt::format("{}; move it, such as to the nearest ground at {}", problem, nearest_ground));
    return std::nullopt;
  }

  std::string numbered_name(const PlaceEntry& entry) {
    const std::string stem = entry.label();
    std::string name;
    do {
      name = fmt::format("{}-{}", stem, ++numbers_[stem]);
    } while (names_.contains(name));
    return name;
  }

  // Picks a random free spot with room for the place's ring, or the last one tried if there is
  // none. The random numbers depend on the place's name, so that adding one place does not move the
  // others.
  Place scatter(const PlaceEntry& entry, std::string name) {
    constexpr int kTriesMax = 32;
    Random random(world_.seed, purpose(name), purpose("scatter"));
    Place place{.name = std::move(name)};
    for (int tries = 0; tries < kTriesMax; ++tries) {
      place.ground = mesh_.random_point(random);
      place.facing = facing_of(entry);
      if (entry.by_wall) move_to_wall(place, !entry.facing_rad);
      if (!is_crowded(place.ground) && !is_in_a_room(place.ground) &&
          ring_fits(entry.kind, place.ground) && seats_fit(entry.kind, place)) {
        break;
      }
    }
    return place;
  }

  static glm::vec2 facing_of(const PlaceEntry& entry) {
    const std::optional<float> angle = entry.facing_rad;
    return angle ? glm::vec2(std::cos(*angle), std::sin(*angle)) : glm::vec2(0);
  }

  void move_to_wall(Place& place, bool turns) const {
    constexpr float kSearchM = 50;
    constexpr float kGapM = 0.25F;
    const glm::vec2 start = nav::xz(place.ground.position);
    float least_m = kSearchM;
    glm::vec2 target = start;
    for (const glm::vec2 way :
         {glm::vec2(1, 0), glm::vec2(-1, 0), glm::vec2(0, 1), glm::vec2(0, -1)}) {
      const nav::Trace walk = mesh_.trace(place.ground, start + way * least_m);
      if (!walk.blocked) continue;
      least_m = glm::distance(start, nav::xz(walk.end.position));
      target = start + way * std::max(0.0F, least_m - kGapM);
      if (turns) place.facing = glm::vec2(0) - way;
    }
    place.ground = mesh_.trace(place.ground, target).end;
  }

  void add_to_room(const std::string& name, glm::vec2 point) {
    auto& [low, high] = rooms_.try_emplace(name, point, point).first->second;
    low = glm::min(low, point);
    high = glm::max(high, point);
  }

  // No house is scattered among the tables of a tavern.
  bool is_in_a_room(const nav::GroundPoint& ground) const {
    constexpr float kMarginM = 5;
    const glm::vec2 at = nav::xz(ground.position);
    return std::ranges::any_of(rooms_, [&](const auto& room) {
      const auto [low, high] = room.second;
      return glm::clamp(at, low - kMarginM, high + kMarginM) == at;
    });
  }

  // A scattered place has its seats on the ground, where there is room for that.
  bool seats_fit(const PlaceKind& kind, const Place& place) const {
    return std::ranges::all_of(kind.seats, [&](const SeatRule& rule) {
      constexpr float kOnGroundM = 0.3F;
      const auto seat = lay_out_seat(mesh_, place, nav::xz(place.ground.position), rule);
      return seat && glm::distance(seat->position, nav::xz(seat->ground.position)) < kOnGroundM &&
             mesh_.can_walk_straight(place.ground, seat->ground);
    });
  }

  void add_seats(const PlaceEntry& entry, Place& place) {
    const glm::vec2 origin = entry.at ? entry.at->xz : nav::xz(place.ground.position);
    place.first_seat = world_.seats.size();
    for (const SeatRule& rule : entry.kind.seats) {
      const std::optional<Seat> seat = lay_out_seat(mesh_, place, origin, rule);
      if (!seat && loading_.read.diagnostics().error_count() <= Diagnostics::kListedMax) {
        loading_.read.error(
            entry.kind.written_at,
            fmt::format("seat {} of {} cannot be reached: it is beyond the level's outermost "
                        "ground, or more than {:g} m "
                        "from the place's ground; move the seat or the place",
                        world_.seats.size() - place.first_seat, quote(place.name), kSeatReachM));
      }
      world_.seats.push_back(seat.value_or(Seat()));
    }
  }

  static std::pair<int, int> metre_cell(const nav::GroundPoint& ground) {
    return {static_cast<int>(std::floor(ground.position.x)),
            static_cast<int>(std::floor(ground.position.z))};
  }

  bool is_crowded(const nav::GroundPoint& ground) const {
    const auto [x, z] = metre_cell(ground);
    for (int i = 0; i < 9; ++i) {
      if (taken_cells_.contains(std::pair(x + i % 3 - 1, z + i / 3 - 1))) return true;
    }
    return false;
  }

  bool ring_fits(const PlaceKind& kind, const nav::GroundPoint& centre) const {
    for (std::uint32_t slot = 0; slot < kind.slots; ++slot) {
      if (!slot_ground(mesh_, centre, kind, slot)) return false;
    }
    return true;
  }

  void add_place(const PlaceEntry& entry, Place place) {
    for (const DestinationId id : entry.kind.destinations) {
      world_.destinations[id].places.push_back(world_.places.size());
      world_.destinations[id].has_queues |= entry.kind.queue || entry.kind.service;
    }
    place.kind = world_.kinds.size() - 1;
    add_seats(entry, place);
    taken_cells_.insert(metre_cell(place.ground));
    world_.places.push_back(std::move(place));
  }

  Loading& loading_;
  World& world_;
  const nav::Mesh& mesh_;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_set<std::string> names_given_;
  absl::flat_hash_map<std::string, int> numbers_;
  // By label.
  absl::flat_hash_map<std::string, std::int64_t> highest_named_;
  absl::flat_hash_set<std::pair<int, int>> taken_cells_;
  // By the name of a place that has others inside it: the low and the high corner of all of them.
  std::map<std::string, std::pair<glm::vec2, glm::vec2>> rooms_;
};

}  // namespace

void lay_out_places(Loading& loading) {
  std::int64_t total = 0;
  std::size_t seats = 0;
  for (const PlaceEntry& entry : loading.place_entries) {
    total += scaled_count(entry, loading.scale);
    seats += scaled_count(entry, loading.scale) * entry.kind.seats.size();
    if (seats > kSeatsMax) {
      loading.read.error(
          entry.kind.written_at,
          fmt::format("this takes the town past the limit of {} seats; lower the counts",
                      kSeatsMax));
      break;
    }
    if (total <= kPlacesMax) continue;
    loading.read.error(entry.kind.written_at,
                       fmt::format("this takes the town past the limit of {} places; lower the "
                                   "counts",
                                   kPlacesMax));
    break;
  }
  if (!loading.world.mesh) return;
  PlaceLayout layout(loading);
  for (PlaceEntry& entry : loading.place_entries) layout.add(entry);
  if (loading.ok()) link_inner_places(loading);
  for (Destination& destination : loading.world.destinations) {
    destination.index = index_places(loading.world, destination.places);
  }
}

}  // namespace townsfolk::world
