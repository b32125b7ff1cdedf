#include "server/nav/crowd/carry_ground.h"

#include <algorithm>
#include <glm/common.hpp>

#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

constexpr float kPositionMaxM = 4 * kLevelExtentMaxM;

}  // namespace

void carry_position(glm::vec3& position, StateStream& stream) {
  for (int axis = 0; axis < 3; ++axis) {
    stream.carry_within(position[axis], -kPositionMaxM, kPositionMaxM, "a position");
  }
}

void carry_ground_or_none(const Mesh& mesh, GroundPoint& point, StateStream& stream) {
  carry_position(point.position, stream);
  stream.carry(point.polygon);
  if (!stream.reading() || point.polygon == kNoPolygon) return;
  if (stream.drift().ground) {
    point = *mesh.nearest(point.position, 4 * kPositionMaxM);
    return;
  }
  // One who crosses a link is off its polygon, so only the level's box can be asked for.
  constexpr float kRoundingM = 0.5F;
  const glm::vec2 at = plan(point.position);
  const glm::vec2 inside =
      glm::clamp(at, plan(mesh.bounds().low) - kRoundingM, plan(mesh.bounds().high) + kRoundingM);
  stream.require(point.polygon < mesh.polygon_count() && at == inside, "a point on the ground");
}

void carry_ground(const Mesh& mesh, GroundPoint& point, StateStream& stream) {
  carry_ground_or_none(mesh, point, stream);
  stream.require(point.polygon != kNoPolygon, "a point on the ground");
}

void carry_goal(const Mesh& mesh, Goal& goal, StateStream& stream) {
  carry_ground(mesh, goal.point, stream);
  stream.carry_finite(goal.arrive_m, goal.settle_m, goal.pace);
}

}  // namespace townsfolk::nav
