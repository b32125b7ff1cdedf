#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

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
      ground = settle(entry, *entry.at, std::max(kSnapM, entry.kind.radius_m));
    } else if (!entry.kind.route.empty()) {
      ground = entry.kind.route.front();
    }
    if (!loading_.ok()) return;
    world_.kinds.push_back(entry.kind);
    // A save finds a place by its name, so only the first of a level's copies keeps that.
    const bool keeps_name = !entry.name.empty() && names_given_.insert(entry.name).second;
    if (ground) add_place(entry, keeps_name ? entry.name : numbered_name(entry), *ground);
    if (!entry.count) return;
    for (std::int64_t i = count_of(entry); i > 0; --i) {
      const std::string name = numbered_name(entry);
      add_place(entry, name, scatter(entry, name));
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
  nav::GroundPoint scatter(const PlaceEntry& entry, const std::string& name) {
    constexpr int kTriesMax = 32;
    Random random(world_.seed, purpose(name), purpose("scatter"));
    nav::GroundPoint ground;
    for (int tries = 0; tries < kTriesMax; ++tries) {
      ground = mesh_.random_point(random);
      if (entry.by_wall) ground = towards_wall(ground);
      if (!is_crowded(ground) && ring_fits(entry.kind, ground)) break;
    }
    return ground;
  }

  nav::GroundPoint towards_wall(const nav::GroundPoint& from) const {
    constexpr float kSearchM = 50;
    constexpr float kGapM = 0.25F;
    const glm::vec2 start = nav::xz(from.position);
    float least_m = kSearchM;
    glm::vec2 target = start;
    for (const glm::vec2 way :
         {glm::vec2(1, 0), glm::vec2(-1, 0), glm::vec2(0, 1), glm::vec2(0, -1)}) {
      const nav::Trace walk = mesh_.trace(from, start + way * least_m);
      if (!walk.blocked) continue;
      least_m = glm::distance(start, nav::xz(walk.end.position));
      target = start + way * std::max(0.0F, least_m - kGapM);
    }
    return mesh_.trace(from, target).end;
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

  void add_place(const PlaceEntry& entry, std::string name, const nav::GroundPoint& ground) {
    for (const DestinationId destination : world_.kinds.back().destinations) {
      world_.destinations[destination].places.push_back(world_.places.size());
    }
    world_.places.push_back(
        {std::move(name), ground, static_cast<std::uint32_t>(world_.kinds.size() - 1)});
    if (const std::optional<float> angle = entry.facing_rad) {
      world_.places.back().facing = {std::cos(*angle), std::sin(*angle)};
    }
    taken_cells_.insert(metre_cell(ground));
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
};

}  // namespace

void lay_out_places(Loading& loading) {
  std::int64_t total = 0;
  for (const PlaceEntry& entry : loading.place_entries) {
    total += scaled_count(entry, loading.scale);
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
  for (Destination& destination : loading.world.destinations) {
    destination.index = index_places(loading.world, destination.places);
  }
}

}  // namespace townsfolk::world
