#pragma once

#include "base/state_stream.h"
#include "server/nav/crowd/crowd_types.h"

namespace townsfolk::nav {

// Whether it is within the level's box, but for rounding. False for a NaN.
bool is_over_level(const Mesh& mesh, glm::vec2 point);

// Any point in space that is not far outside the largest level.
void serialize_position(glm::vec3& position, StateStream& stream);
// Reading, it refuses a point that is off the mesh, or where the mesh has drifted takes the
// nearest ground.
void serialize_ground(const Mesh& mesh, GroundPoint& point, StateStream& stream);
// Its point may also be one that was never set, with kNoPolygon.
void serialize_ground_or_none(const Mesh& mesh, GroundPoint& point, StateStream& stream);
void serialize_goal(const Mesh& mesh, Goal& goal, StateStream& stream);

}  // namespace townsfolk::nav
