#include "tools/sdk/cpp/axes.h"

#include <array>
#include <numbers>

namespace townsfolk::client {
namespace {

struct Convention {
  // The town's axis for each of the engine's axes, and the engine's units per metre.
  glm::ivec3 axes;
  glm::vec3 scale;
  // The heading of a model that is not turned.
  double forward_rad;
  double yaw_per_rad;
};

const Convention& convention_of(Engine engine) {
  constexpr double kQuarterRad = std::numbers::pi / 2;
  constexpr double kDegrees = 180 / std::numbers::pi;
  static const std::array<Convention, 4> conventions = {{
      {{0, 1, 2}, {1, 1, 1}, 0, 1},
      {{0, 1, 2}, {-1, 1, 1}, kQuarterRad, kDegrees},
      {{0, 2, 1}, {100, 100, 100}, 0, kDegrees},
      {{0, 1, 2}, {1, 1, 1}, -kQuarterRad, -1},
  }};
  return conventions.at(static_cast<std::size_t>(engine));
}

}  // namespace

glm::vec3 to_engine(Engine engine, glm::vec3 vector) {
  const Convention& its = convention_of(engine);
  return glm::vec3(vector[its.axes.x], vector[its.axes.y], vector[its.axes.z]) * its.scale;
}

glm::vec3 from_engine(Engine engine, glm::vec3 vector) {
  const Convention& its = convention_of(engine);
  glm::vec3 ours{};
  for (int axis = 0; axis < 3; ++axis) ours[its.axes[axis]] = vector[axis] / its.scale[axis];
  return ours;
}

float yaw_of(Engine engine, float heading_rad) {
  const Convention& its = convention_of(engine);
  return static_cast<float>((heading_rad - its.forward_rad) * its.yaw_per_rad);
}

float heading_of(Engine engine, float yaw) {
  const Convention& its = convention_of(engine);
  return static_cast<float>(yaw / its.yaw_per_rad + its.forward_rad);
}

}  // namespace townsfolk::client
