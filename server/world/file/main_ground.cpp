// Chooses the connected ground that the town is on, in a level that has several.
#include <fmt/core.h>

#include <algorithm>

#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

constexpr float kMainSnapM = 1;
// A locked room with a place or two in it is not the town.
constexpr int kDecidingPlacesMin = 3;
// Nor is ground with less than this share of the largest area.
constexpr float kRivalAreaShareMin = 0.05F;

// Gives the component that has most of the places which are not scattered, and how many it has.
std::pair<std::uint32_t, int> component_with_most_places(const Loading& loading,
                                                         bool only_from_level) {
  const nav::Mesh& mesh = *loading.world.mesh;
  std::vector<int> counts(mesh.component_count());
  const float area_min_m2 = kRivalAreaShareMin * mesh.area_m2(nav::Mesh::main_component());
  for (const PlaceEntry& entry : loading.place_entries) {
    if ((!entry.at && entry.route.empty()) || (only_from_level && !entry.from_level)) continue;
    const auto ground = (entry.at ? *entry.at : entry.route.front()).nearest_on(mesh, kMainSnapM);
    if (ground && mesh.area_m2(mesh.component(ground->polygon)) >= area_min_m2) {
      ++counts[mesh.component(ground->polygon)];
    }
  }
  const auto most = std::ranges::max_element(counts);
  return {most - counts.begin(), *most};
}

// Gives a point of the component, as the world file takes it.
std::string point_on(const nav::Mesh& mesh, std::uint32_t component) {
  const glm::vec3 middle = (mesh.bounds().low + mesh.bounds().high) / 2.0F;
  const std::uint32_t polygon =
      mesh.nearest(nav::xz(middle), 8 * nav::kLevelExtentMaxM, component).value().polygon;
  glm::vec2 sum{};
  for (const nav::Edge& edge : mesh.edges(polygon)) sum += edge.start;
  const glm::vec3 at =
      mesh.ground(polygon, sum / static_cast<float>(mesh.edges(polygon).size())).position;
  return mesh.is_flat() ? fmt::format("[{:.1f}, {:.1f}]", at.x, at.z)
                        : fmt::format("[{:.1f}, {:.1f}, {:.1f}]", at.x, at.y, at.z);
}

void warn_of_rival(const Loading& loading, Position at) {
  const auto [settled, places] = component_with_most_places(loading, false);
  if (places > 0 && settled == nav::Mesh::main_component()) return;
  const std::uint32_t rival = places > 0 ? settled : 1;
  const nav::Mesh& mesh = *loading.world.mesh;
  const float main_m2 = mesh.area_m2(nav::Mesh::main_component());
  const auto is_scattered = [](const PlaceEntry& entry) { return entry.count.has_value(); };
  if ((places == 0 && mesh.is_roof(rival)) || mesh.area_m2(rival) < kRivalAreaShareMin * main_m2 ||
      std::ranges::none_of(loading.place_entries, is_scattered)) {
    return;
  }
  loading.read.warning(
      at, fmt::format("places are scattered on the {:.0f} m² of ground round {}, and no way leads "
                      "from there to the {:.0f} m² round {}; give one of these points as 'main'",
                      main_m2, point_on(mesh, nav::Mesh::main_component()), mesh.area_m2(rival),
                      point_on(mesh, rival)));
}

}  // namespace

void choose_main_ground(Loading& loading) {
  std::optional<nav::Mesh>& mesh = loading.world.mesh;
  if (!mesh) return;
  const YamlNode& map = *loading.root.find("map");
  if (const std::optional<WrittenPoint> main = loading.point(map.find("main"))) {
    if (const std::optional<nav::GroundPoint> ground = main->nearest_on(*mesh, kMainSnapM)) {
      mesh->choose_main_component(mesh->component(ground->polygon));
    } else {
      loading.read.error(main->written_at,
                         fmt::format("'main' is off the ground, in a wall or outside the map; give "
                                     "a point where people walk, such as {}",
                                     point_on(*mesh, nav::Mesh::main_component())));
    }
  } else if (mesh->component_count() > 1) {
    const auto [component, objects] = component_with_most_places(loading, true);
    if (objects >= kDecidingPlacesMin) {
      mesh->choose_main_component(component);
    } else {
      warn_of_rival(loading, map.at);
    }
  }
}

}  // namespace townsfolk::world
