#pragma once

#include <cmath>

#include "server/nav/level/level.h"

namespace townsfolk::sim {

// Whether no wall stands between the two points. Whatever cannot be walked on counts as a wall.
inline bool has_line_of_sight(const nav::Mesh& mesh, const nav::GroundPoint& from, glm::vec3 to) {
  constexpr float kSameFloorM = 2;
  const nav::Trace sight = mesh.trace(from, nav::xz(to));
  // The mesh ends a body's radius before a wall, and a player may stand in that gap.
  return nav::xz_length(nav::xz(to - sight.end.position)) <= nav::kBodyRadiusM &&
         (mesh.is_flat() || std::abs(to.y - sight.end.position.y) <= kSameFloorM);
}

}  // namespace townsfolk::sim
