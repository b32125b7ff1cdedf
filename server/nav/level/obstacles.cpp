#include "server/nav/level/obstacles.h"

#include <glm/geometric.hpp>

namespace townsfolk::nav {
namespace {

constexpr float kEyeHeightM = 1.5F;
// The baked ground may lie this far under the faces that it was made from.
constexpr float kGroundErrorM = 0.2F;

std::vector<Bounds> boxes_of_faces(const std::vector<Triangle>& faces) {
  std::vector<Bounds> boxes;
  boxes.reserve(faces.size());
  for (const Triangle& face : faces) boxes.push_back(box_of(face));
  return boxes;
}

// The test of Möller and Trumbore. The face is widened a little, so that no segment passes between
// two faces that share an edge.
bool segment_crosses_face(glm::dvec3 from, glm::dvec3 span, const Triangle& face) {
  constexpr double kWidening = 1e-6;
  const glm::dvec3 apex = face[0];
  const glm::dvec3 first = glm::dvec3(face[1]) - apex;
  const glm::dvec3 second = glm::dvec3(face[2]) - apex;
  const glm::dvec3 across = glm::cross(span, second);
  const double volume = glm::dot(first, across);
  if (std::abs(volume) < 1e-12) return false;
  const double u = glm::dot(from - apex, across) / volume;
  if (u < -kWidening || u > 1 + kWidening) return false;
  const glm::dvec3 normal = glm::cross(from - apex, first);
  const double v = glm::dot(span, normal) / volume;
  const double along = glm::dot(second, normal) / volume;
  return v >= -kWidening && u + v <= 1 + kWidening && along >= 0 && along <= 1;
}

}  // namespace

Obstacles::Obstacles(std::vector<Triangle> faces, float headroom_m)
    : faces_(std::move(faces)),
      tree_(boxes_of_faces(faces_)),
      eye_height_m_(std::min(kEyeHeightM, 0.85F * headroom_m)) {}

bool Obstacles::blocks(glm::vec3 from, glm::vec3 to) const {
  constexpr float kRoundingM = 0.004F;
  return tree_.find_along(from, to, glm::vec3(kRoundingM), [&](std::uint32_t face) {
    return segment_crosses_face(from, to - from, faces_[face]);
  });
}

// A point may be in the air, and raising it must not carry it through a ceiling.
glm::vec3 Obstacles::eyes_above(glm::vec3 point, float height_m) const {
  const glm::vec3 low = point + glm::vec3(0, kGroundErrorM, 0);
  const glm::vec3 high = point + glm::vec3(0, height_m, 0);
  return height_m <= kGroundErrorM || blocks(low, high) ? low : high;
}

bool Obstacles::can_see(glm::vec3 from, glm::vec3 to, float eye_height_m) const {
  const float height_m = std::min(eye_height_m, eye_height_m_);
  // The one who looks stands on the ground, and so has headroom.
  const glm::vec3 eyes = from + glm::vec3(0, std::max(height_m, kGroundErrorM), 0);
  return !blocks(eyes, eyes_above(to, height_m));
}

}  // namespace townsfolk::nav
