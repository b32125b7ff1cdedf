#pragma once

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

// Makes a level from what a reader of meshes found. It applies `scale` and `up`, checks the
// coordinates, and then bakes or welds the ground, or takes it from the cache.
//
// The scene and the objects are in the file's own units and axes: an object's `centre` is the
// file's x and z, and its `height_m` is the file's y. Its `facing_rad` is not changed and its
// `points` are only scaled, so a reader takes those two from with_y_up().
absl::StatusOr<Level> level_of_scene(Scene scene, std::vector<LevelObject> objects,
                                     const LevelOptions& options);

// Refuses any of these options, for a level that is not a mesh.
absl::Status check_no_scene_options(const SceneOptions& options);

}  // namespace townsfolk::nav
