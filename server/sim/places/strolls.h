#pragma once

#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::sim {

struct Disc {
  glm::vec2 centre{};
  float radius_m = 0;

  bool contains(glm::vec2 point) const { return nav::xz_length(point - centre) < radius_m; }
};

// A random walk inside `area` and outside `obstacle`, as its turns and then its end. It starts in a
// random direction, and is reflected at walls and at the edges of both discs. Such walks cover the
// area evenly, whereas straight walks between random points crowd its middle.
// Gives false if the walk would turn too often, or if `from` is not in the allowed area.
bool draw_stroll(const nav::Mesh& mesh, Disc area, Disc obstacle, const nav::GroundPoint& from,
                 Random& random, std::vector<nav::GroundPoint>& points);

}  // namespace townsfolk::sim
