#pragma once

#include <cmath>
#include <limits>

#include "server/nav/level/level.h"
#include "server/nav/level/obstacles.h"

namespace townsfolk::sim {

struct SightLimits {
  // The mesh ends a body's radius before a wall, and a player may stand in that gap. This applies
  // only to a level with no obstacles, where the wall's true position is not known.
  float gap_m = nav::kBodyRadiusM;
  // For those whose eyes are lower than a person's.
  float eye_height_m = std::numeric_limits<float>::max();
};

// Whether nothing hides one point from the other. A point that a straight walk reaches is seen.
// Otherwise the level's obstacles decide, and without them all that is not ground counts as a wall.
inline bool has_line_of_sight(const nav::Mesh& mesh, const nav::GroundPoint& from, glm::vec3 to,
                              SightLimits limits = {}) {
  constexpr float kSameFloorM = 2;
  const glm::vec3 reached = mesh.trace(from, nav::xz(to)).end.position;
  const float short_m = nav::xz_length(nav::xz(to - reached));
  // On level ground, clients need not send heights.
  if (mesh.is_flat()) to.y = reached.y;
  const float rise_m = std::abs(to.y - reached.y);
  const nav::Obstacles* obstacles = mesh.obstacles();
  if (obstacles == nullptr) return short_m <= limits.gap_m && rise_m <= kSameFloorM;
  return (short_m <= nav::kBodyRadiusM && rise_m <= obstacles->eye_height_m()) ||
         obstacles->can_see(from.position, to, limits.eye_height_m);
}

}  // namespace townsfolk::sim
