#include "server/nav/crowd/serialize_ground.h"

namespace townsfolk::nav {

bool is_over_level(const Mesh& mesh, glm::vec2 point) {
  constexpr float kRoundingM = 0.5F;
  const glm::vec2 low = xz(mesh.bounds().low) - kRoundingM;
  const glm::vec2 high = xz(mesh.bounds().high) + kRoundingM;
  return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y;
}

void serialize_position(glm::vec3& position, StateStream& stream) {
  for (int axis = 0; axis < 3; ++axis) {
    stream.field_within(position[axis], -kPositionMaxM, kPositionMaxM, "a position");
  }
}

void serialize_ground_or_none(const Mesh& mesh, GroundPoint& point, StateStream& stream) {
  serialize_position(point.position, stream);
  stream.fields(point.polygon);
  if (!stream.reading() || point.polygon == kNoPolygon) return;
  // One who crosses a link is off its polygon, so only the level's box can be asked for.
  stream.require(point.polygon < mesh.polygon_count() && is_over_level(mesh, xz(point.position)),
                 "a point on the ground");
}

void serialize_ground(const Mesh& mesh, GroundPoint& point, StateStream& stream) {
  serialize_ground_or_none(mesh, point, stream);
  stream.require(point.polygon != kNoPolygon, "a point on the ground");
}

}  // namespace townsfolk::nav
