#include "server/nav/level/formats/gltf/inside_out.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace townsfolk::nav::gltf {
namespace {

// Seen from above. It is negative for a triangle that faces downwards.
double signed_area(const Triangle& corners, int up) {
  const glm::dvec3 first(corners[0]);
  return glm::cross(glm::dvec3(corners[1]) - first, glm::dvec3(corners[2]) - first)[up] / 2;
}

}  // namespace

bool mend_if_inside_out(Scene& scene, std::size_t first, int up) {
  const std::size_t end = scene.triangles.size();
  if (first == end) return false;
  glm::vec3 low = scene.corners(first)[0];
  glm::vec3 high = low;
  for (std::size_t at = first; at < end; ++at) {
    for (const glm::vec3 corner : scene.corners(at)) {
      low = glm::min(low, corner);
      high = glm::max(high, corner);
    }
  }
  // The volume is measured from a little under the mesh, so that a flat mesh has one too.
  const double size = glm::length(glm::dvec3(high) - glm::dvec3(low));
  const double base = low[up] - size / 100;
  double volume = 0;
  for (std::size_t at = first; at < end; ++at) {
    const Triangle corners = scene.corners(at);
    const double height = (double{corners[0][up]} + corners[1][up] + corners[2][up]) / 3;
    volume += signed_area(corners, up) * (height - base);
  }
  constexpr double kRounding = 1e-5;
  if (volume >= -kRounding * size * size * size) return false;
  // Faces that point upwards stay so, because the mesh may be a room that is seen from within.
  for (std::size_t at = first; at < end; ++at) {
    if (signed_area(scene.corners(at), up) < 0) {
      std::swap(scene.triangles[at][1], scene.triangles[at][2]);
    }
  }
  return true;
}

}  // namespace townsfolk::nav::gltf
