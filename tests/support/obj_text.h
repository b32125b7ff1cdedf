#pragma once

#include <fmt/core.h>

#include <glm/vec3.hpp>
#include <string>

// Pieces of OBJ files, which may be joined in any order.
namespace townsfolk::test {

// A floor from `low` to `high` that slopes along x, or the top of a wall.
inline std::string obj_floor(glm::vec3 low, glm::vec3 high) {
  return fmt::format("v {0} {1} {2}\nv {0} {1} {5}\nv {3} {4} {5}\nv {3} {4} {2}\nf -4 -3 -2 -1\n",
                     low.x, low.y, low.z, high.x, high.y, high.z);
}

// An upright face from `low` to `high`.
inline std::string obj_wall(glm::vec3 low, glm::vec3 high) {
  return fmt::format("v {0} {1} {2}\nv {0} {4} {2}\nv {3} {4} {5}\nv {3} {1} {5}\nf -4 -3 -2 -1\n",
                     low.x, low.y, low.z, high.x, high.y, high.z);
}

// Four walls and a top.
inline std::string obj_box(glm::vec3 low, glm::vec3 high) {
  return obj_floor({low.x, high.y, low.z}, high) + obj_wall(low, {high.x, high.y, low.z}) +
         obj_wall(low, {low.x, high.y, high.z}) + obj_wall({high.x, low.y, low.z}, high) +
         obj_wall({low.x, low.y, high.z}, high);
}

}  // namespace townsfolk::test
