#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <vector>

#include "server/nav/level/level.h"

namespace townsfolk::nav {

// Level geometry in metres, with y up. A floor's triangles run anticlockwise, seen from above.
struct Scene {
  std::vector<glm::vec3> vertices;
  std::vector<std::array<int, 3>> triangles;
  // One for each triangle, or empty if all are plain.
  std::vector<AreaId> areas;
  std::vector<float> area_costs{kBlockedCost, 1};
};

// Finds the walkable ground with Recast, tile by tile on all cores.
absl::StatusOr<Mesh> bake_scene(const Scene& scene, float radius_m, const BakeProgress& progress);

}  // namespace townsfolk::nav
