#pragma once

#include "base/state_stream.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {

// Whether it is within the level's box, but for rounding. False for a NaN.
bool is_over_level(const Mesh& mesh, glm::vec2 point);

// No position that is read may be further from the origin along any axis.
inline constexpr float kPositionMaxM = 4 * kLevelExtentMaxM;

void serialize_position(glm::vec3& position, StateStream& stream);
// Reading, it refuses a point that is off the mesh.
void serialize_ground(const Mesh& mesh, GroundPoint& point, StateStream& stream);
// The point may also be one that was never set, with kNoPolygon.
void serialize_ground_or_none(const Mesh& mesh, GroundPoint& point, StateStream& stream);

}  // namespace townsfolk::nav
