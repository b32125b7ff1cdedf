#pragma once

#include <array>
#include <vector>

#include "server/nav/level/level.h"

namespace townsfolk::nav {

// A level's triangles. A floor's triangles run anticlockwise, seen from above. A reader gives them
// in the file's own units and axes, and level_of_scene() turns them into metres with y up.
struct Scene {
  std::vector<glm::vec3> vertices;
  // Each index must name a vertex.
  std::vector<std::array<int, 3>> triangles;
  // One for each triangle, or empty if all are plain.
  std::vector<AreaId> areas;
  std::vector<float> area_costs{kBlockedCost, 1};

  Triangle corners(std::size_t triangle) const {
    const auto [a, b, c] = triangles[triangle];
    return {vertices[a], vertices[b], vertices[c]};
  }
  AreaId area(std::size_t triangle) const { return areas.empty() ? kPlainArea : areas[triangle]; }
};

// Rotates a point or a direction from a file's axes so that y is up.
inline glm::vec3 with_y_up(glm::vec3 point, const SceneOptions& options) {
  return options.up == UpAxis::kZ ? glm::vec3(point.x, point.z, 0 - point.y) : point;
}

}  // namespace townsfolk::nav
