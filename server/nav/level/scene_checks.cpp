#include "server/nav/level/scene_checks.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "server/nav/level/bake/weld.h"
#include "server/nav/level/box_tree.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

struct FaceShape {
  explicit FaceShape(const Triangle& face) : box(box_of(face)) {
    const auto [a, b, c] = face;
    const glm::vec3 normal = glm::cross(b - a, c - a) / 2.0F;
    shadow_m2 = glm::abs(normal);
    area_m2 = glm::length(normal);
    shortest_side_m = std::min({glm::distance(a, b), glm::distance(b, c), glm::distance(c, a)});
  }

  float height_m() const { return box.high.y - box.low.y; }
  // Whether it is steeper than about 80 degrees.
  bool is_upright() const { return shadow_m2.y < 0.17F * area_m2; }

  Bounds box;
  // Its area as seen along each axis.
  glm::vec3 shadow_m2{};
  float area_m2 = 0;
  float shortest_side_m = 0;
};

float median_of(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// A level is wide and low, so most of its area is seen along its up axis.
bool seems_z_up(glm::vec3 size_m, glm::dvec3 shadow_m2) {
  constexpr float kStoreyMaxM = 4;
  const double others_m2 = std::max(shadow_m2.x, shadow_m2.y);
  if (size_m.y <= kStoreyMaxM) return false;
  return shadow_m2.z > (size_m.y > 1.5F * size_m.z ? 1.5 : 4) * others_m2;
}

// A level in metres has something of about a person's size: low walls, or else small faces.
bool seems_in_centimetres(const Scene& scene, glm::vec3 size_m) {
  constexpr float kSizeMinM = 250;
  constexpr float kTallWallM = 100;
  constexpr float kUsualWallMaxM = 5;
  constexpr float kUsualSideMaxM = 50;
  if (std::max(size_m.x, size_m.z) < kSizeMinM) return false;
  std::vector<float> sides_m;
  std::vector<float> walls_m;
  double tall_minus_low_m2 = 0;
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    const FaceShape face(scene.corners(at));
    sides_m.push_back(face.shortest_side_m);
    if (!face.is_upright()) continue;
    walls_m.push_back(face.height_m());
    tall_minus_low_m2 += face.height_m() >= kTallWallM ? face.area_m2 : -face.area_m2;
  }
  if (walls_m.empty()) return median_of(std::move(sides_m)) > kUsualSideMaxM;
  return tall_minus_low_m2 > 0 && median_of(std::move(walls_m)) > kUsualWallMaxM;
}

// Ways that a bake closes for their slope are no sign of a navmesh.
Scene without_steep_faces(const Scene& scene, const BakeSettings& settings) {
  const float level_share_min = std::cos(glm::radians(settings.slope_degrees + 1));
  Scene gentle = scene;
  gentle.areas.resize(scene.triangles.size(), kPlainArea);
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    const FaceShape face(scene.corners(at));
    if (face.shadow_m2.y < level_share_min * face.area_m2) gentle.areas[at] = kBlockedArea;
  }
  return gentle;
}

// On a vast plain, a whole village is a tiny share of the area.
bool has_buildings(const Scene& scene, float step_m) {
  constexpr double kWallsMinM2 = 100;
  double walls_m2 = 0;
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    const FaceShape face(scene.corners(at));
    if (face.is_upright() && face.height_m() > step_m) walls_m2 += face.area_m2;
  }
  return walls_m2 > kWallsMinM2;
}

// Most polygons of a navmesh touch its outline, and few of a terrain do.
bool is_mostly_outline(const Mesh& mesh) {
  const auto walls = std::ranges::count_if(mesh.data().edges, &Edge::is_wall);
  return 3 * walls >= mesh.polygon_count();
}

// Whether the bake cut a connected piece of the welded mesh in two.
bool bake_cut_ways(const Mesh& welded, const Mesh& baked) {
  std::vector<std::uint32_t> baked_as(welded.component_count(), kAnyComponent);
  for (std::uint32_t polygon = 0; polygon < baked.polygon_count(); ++polygon) {
    const auto ground = welded.nearest(baked.edges(polygon).front().position(), kBodyRadiusM);
    if (!ground) continue;
    std::uint32_t& component = baked_as[welded.component(ground->polygon)];
    if (component != kAnyComponent && component != baked.component(polygon)) return true;
    component = baked.component(polygon);
  }
  return false;
}

}  // namespace

absl::Status check_axes_and_units(const Scene& scene, const SceneOptions& options) {
  Bounds all = box_of(scene.corners(0));
  glm::dvec3 shadow_m2(0);
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    const FaceShape face(scene.corners(at));
    all = box_around(all, face.box);
    shadow_m2 += face.shadow_m2;
  }
  const glm::vec3 size_m = all.high - all.low;
  const std::string size =
      fmt::format("{:.0f} by {:.0f} m, and {:.0f} m high", size_m.x, size_m.z, size_m.y);
  if (!options.up && seems_z_up(size_m, shadow_m2)) {
    return bad_level(
        "the level seems to have z up: with y up it is {}, and most of it is wall. Set `up: z`, or "
        "`up: y` if that is right",
        size);
  }
  if (!options.scale && seems_in_centimetres(scene, size_m)) {
    return bad_level(
        "the level seems not to be in metres: it would be {}, with little of a person's size in "
        "it. "
        "Set `scale: 0.01` if it is in centimetres, or `scale: 1` if it is in metres",
        size);
  }
  return absl::OkStatus();
}

double share_of_walls(const Scene& scene, float step_m) {
  double walls_m2 = 0;
  double all_m2 = 0;
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    const FaceShape face(scene.corners(at));
    all_m2 += face.area_m2;
    if (face.is_upright() && face.height_m() > step_m) walls_m2 += face.area_m2;
  }
  return walls_m2 > 0 ? walls_m2 / all_m2 : 0;
}

absl::Status check_is_not_navmesh(const Scene& scene, const BakeSettings& settings,
                                  const Mesh& baked) {
  constexpr std::size_t kTrianglesCheckedMax = 100'000;
  // A wider body is expected to lose ways, and so is a level with blocked ground.
  if (settings.radius_m > kBodyRadiusM || std::ranges::count(scene.areas, kBlockedArea) > 0 ||
      scene.triangles.size() > kTrianglesCheckedMax ||
      share_of_walls(scene, settings.step_m) > kNavmeshWallShareMax ||
      has_buildings(scene, settings.step_m)) {
    return absl::OkStatus();
  }
  const absl::StatusOr<Mesh> welded = weld_scene(without_steep_faces(scene, settings), 0);
  if (!welded.ok() || !is_mostly_outline(*welded) || !bake_cut_ways(*welded, baked)) {
    return absl::OkStatus();
  }
  return bad_level(
      "the level seems to be a finished navmesh: it has no walls, and baking it would close some "
      "of "
      "its ways. Set `baked: true` to use it as it is, or `baked: false` to bake it");
}

}  // namespace townsfolk::nav
