#pragma once

#include <absl/status/status.h>

#include "server/nav/level/bake/voxel_bake.h"

// Noticing a scene that its options would misread. Each scene here is in metres, with y up.
namespace townsfolk::nav {

// Refuses a scene that seems to have z up or to be in centimetres, unless that key is given.
absl::Status check_axes_and_units(const Scene& scene, const SceneOptions& options);

// The share of the scene's area that is in upright faces taller than a step.
double share_of_walls(const Scene& scene, float step_m);

// Refuses a scene that has the shape of a finished navmesh, if its bake lost ways that it had.
absl::Status check_is_not_navmesh(const Scene& scene, const BakeSettings& settings,
                                  const Mesh& baked);

// A finished navmesh has no more than this share of walls.
inline constexpr double kNavmeshWallShareMax = 0.02;

}  // namespace townsfolk::nav
