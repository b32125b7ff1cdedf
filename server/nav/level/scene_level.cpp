#include "server/nav/level/scene_level.h"

#include "server/nav/level/bake/voxel_bake.h"
#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/text.h"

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

}  // namespace

absl::StatusOr<Level> level_of_scene(Scene scene, std::vector<LevelObject> objects,
                                     const LevelOptions& options) {
  if (scene.triangles.empty()) return bad_level("the level has no faces. Export it again");
  if (absl::Status status = convert_to_metres(scene, objects, options.scene); !status.ok()) {
    return status;
  }
  const BakeSettings settings(options);
  const CachedBake cached(
      options.cache_folder,
      {"scene", bytes_of(scene.vertices.data(), scene.vertices.size()),
       bytes_of(scene.triangles.data(), scene.triangles.size()),
       bytes_of(scene.areas.data(), scene.areas.size()),
       bytes_of(scene.area_costs.data(), scene.area_costs.size()), bytes_of(&settings)});
  absl::StatusOr<Level> level =
      cached.load_or_bake([&] { return bake_scene(scene, settings, options.progress); });
  if (level.ok()) level->objects = std::move(objects);
  return level;
}

}  // namespace townsfolk::nav
