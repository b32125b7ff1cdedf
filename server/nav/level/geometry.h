#pragma once

#include <algorithm>
#include <cmath>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

// Geometry in the xz plane: seen from above, where a vec2 is (x, z).
namespace townsfolk::nav {

inline glm::vec2 xz(glm::vec3 point) { return {point.x, point.z}; }
inline float xz_dot(glm::vec2 a, glm::vec2 b) { return a.x * b.x + a.y * b.y; }
// Positive when `b` points to the left of `a`. "Left" is the side on which +z lies of +x.
inline float xz_cross(glm::vec2 a, glm::vec2 b) { return a.x * b.y - a.y * b.x; }
inline float xz_length(glm::vec2 a) { return std::sqrt(xz_dot(a, a)); }

inline float distance_between(glm::vec3 a, glm::vec3 b) {
  const glm::vec3 gap = b - a;
  return std::sqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z);
}

// Returns where the segment is nearest to `point`, from 0 at `a` to 1 at `b`.
inline float nearest_fraction(glm::vec2 a, glm::vec2 b, glm::vec2 point) {
  const float squared = xz_dot(b - a, b - a);
  return squared > 0 ? std::clamp(xz_dot(point - a, b - a) / squared, 0.0F, 1.0F) : 0.0F;
}

inline glm::vec2 nearest_on_segment(glm::vec2 a, glm::vec2 b, glm::vec2 point) {
  return a + (b - a) * nearest_fraction(a, b, point);
}

}  // namespace townsfolk::nav
