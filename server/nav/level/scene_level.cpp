#include "server/nav/level/scene_level.h"

#include <tuple>

#include "base/file_scope.h"
#include "server/nav/level/bake/voxel_bake.h"
#include "server/nav/level/bake/weld.h"
#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/obstacles.h"
#include "server/nav/level/scene_checks.h"

namespace townsfolk::nav {
namespace {

absl::Status check_extent(glm::vec3 point_m) {
  for (const float value : {point_m.x, point_m.y, point_m.z}) {
    if (std::abs(value) <= kLevelExtentMaxM) continue;
    return bad_level(
        "a point is at {} m, and the limit is {} m from the origin. If the level is not in metres, "
        "set `scale`, such as 0.01 for centimetres",
        value, kLevelExtentMaxM);
  }
  return absl::OkStatus();
}

absl::Status convert_to_metres(Scene& scene, std::vector<LevelObject>& objects,
                               const SceneOptions& options) {
  const float scale = options.scale.value_or(1);
  absl::Status status;
  for (glm::vec3& vertex : scene.vertices) {
    vertex = with_y_up(vertex, options) * scale;
    status.Update(check_extent(vertex));
    if (!status.ok()) return status;
  }
  for (LevelObject& object : objects) {
    const glm::vec3 at =
        with_y_up({object.centre.x, object.height_m.value_or(0), object.centre.y}, options) * scale;
    object.centre = xz(at);
    if (object.height_m) object.height_m = at.y;
    object.radius_m *= scale;
    for (glm::vec2& point : object.points) point *= scale;
    status.Update(check_extent(at));
  }
  return status;
}

absl::Status check_scene_options(const SceneOptions& options) {
  for (const auto& [key, value, range] :
       {std::tuple("scale", options.scale, kScaleRange),
        std::tuple("slope", options.slope_degrees, kSlopeRangeDegrees),
        std::tuple("step", options.step_m, kStepRangeM),
        std::tuple("headroom", options.headroom_m, kHeadroomRangeM)}) {
    if (!value || (*value >= static_cast<float>(range.low) && *value <= range.high)) continue;
    return bad_level("`{}` must be from {} to {}, not {}", key, range.low, range.high, *value);
  }
  if (options.baked == true && (options.slope_degrees || options.headroom_m)) {
    return bad_level("a finished navmesh is not baked again. Leave `slope` and `headroom` out");
  }
  return absl::OkStatus();
}

CachedBake cached_bake_of(const Scene& scene, std::string_view method,
                          const LevelOptions& options) {
  const BakeSettings settings(options);
  return {options.cache_folder,
          {method, bytes_of(scene.vertices.data(), scene.vertices.size()),
           bytes_of(scene.triangles.data(), scene.triangles.size()),
           bytes_of(scene.areas.data(), scene.areas.size()),
           bytes_of(scene.area_costs.data(), scene.area_costs.size()), bytes_of(&settings)}};
}

absl::StatusOr<Level> welded_level(const Scene& scene, const LevelOptions& options) {
  const float step_m = BakeSettings(options).step_m;
  if (share_of_walls(scene, step_m) > kNavmeshWallShareMax) {
    return bad_level(
        "the level has walls, so it is not a finished navmesh. Leave `baked` out, or export only "
        "the navmesh");
  }
  return cached_bake_of(scene, "weld", options).load_or_bake([&] {
    return weld_scene(scene, step_m);
  });
}

std::shared_ptr<const Obstacles> obstacles_of(const Scene& scene, const BakeSettings& settings) {
  // In a level of floors alone, a gap may stand for a wall of any height.
  if (share_of_walls(scene, 0) == 0) return nullptr;
  std::vector<Triangle> faces(scene.triangles.size());
  for (std::size_t at = 0; at < faces.size(); ++at) faces[at] = scene.corners(at);
  return std::make_shared<Obstacles>(std::move(faces), settings.headroom_m);
}

absl::StatusOr<Level> baked_level(const Scene& scene, const LevelOptions& options) {
  const BakeSettings settings(options);
  absl::StatusOr<Level> level = cached_bake_of(scene, "voxels", options).load_or_bake([&] {
    return bake_scene(scene, settings, options.progress);
  });
  if (!level.ok()) return level;
  if (!options.scene.baked && !base::FileScope::reads_copies()) {
    if (absl::Status status = check_is_not_navmesh(scene, settings, level->mesh); !status.ok()) {
      return status;
    }
  }
  level->mesh.set_obstacles(obstacles_of(scene, settings));
  return level;
}

}  // namespace

absl::StatusOr<Level> level_of_scene(Scene scene, std::vector<LevelObject> objects,
                                     const LevelOptions& options) {
  if (scene.triangles.empty()) return bad_level("the level has no faces. Export it again");
  absl::Status status = check_scene_options(options.scene);
  if (status.ok()) status = convert_to_metres(scene, objects, options.scene);
  // A save's level has been played already, so its shape is not questioned.
  if (status.ok() && !base::FileScope::reads_copies()) {
    status = check_axes_and_units(scene, options.scene);
  }
  if (!status.ok()) return status;
  absl::StatusOr<Level> level =
      options.scene.baked == true ? welded_level(scene, options) : baked_level(scene, options);
  if (level.ok()) level->objects = std::move(objects);
  return level;
}

absl::Status check_no_scene_options(const SceneOptions& options) {
  for (const auto& [key, is_given] :
       {std::pair("scale", options.scale.has_value()), std::pair("up", options.up.has_value()),
        std::pair("baked", options.baked.has_value()),
        std::pair("slope", options.slope_degrees.has_value()),
        std::pair("step", options.step_m.has_value()),
        std::pair("headroom", options.headroom_m.has_value())}) {
    if (is_given) return bad_level("this level is not an OBJ or glTF mesh. Leave `{}` out", key);
  }
  return absl::OkStatus();
}

}  // namespace townsfolk::nav
