#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::host {

// The walls of a level, seen from above, as closed loops with the ground on their left.
struct Outline {
  std::vector<glm::ivec2> points_cm;
  // For each point, whether it is the last of its loop.
  std::vector<bool> ends_loop;
};

Outline trace_outline(const nav::Mesh& mesh);

}  // namespace townsfolk::host
