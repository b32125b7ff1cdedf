#pragma once

#include <optional>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

// A straight stretch of ground that is too narrow for two streams of people.
struct Narrows {
  glm::vec3 centre{};
  glm::vec2 axis{};
  float half_length_m = 0;
  float half_width_m = 0;
};

// Finds the narrow passage that the point lies in, by tracing lines on the mesh.
std::optional<Narrows> find_narrows(const Mesh& mesh, const GroundPoint& at);

// Whether no wall and no gate lies between the two points, and they are on one floor.
bool share_open_ground(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to);

// Estimates the share of the disc that is ground in sight of its centre, from 0 to 1.
float open_share(const Mesh& mesh, const GroundPoint& centre, float radius_m);

}  // namespace townsfolk::nav
