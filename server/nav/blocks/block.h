#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

// A rectangle of ground on which nobody walks, such as a closed gate or a cart.
struct Block {
  // Its height picks the floor.
  glm::vec3 centre{};
  // A unit vector along its length.
  glm::vec2 axis{1, 0};
  // Half its length, and half its width.
  glm::vec2 half_m{};

  bool operator==(const Block&) const = default;

  Block grown(float by_m) const { return {centre, axis, half_m + by_m}; }
  // Half the sides of the box round it.
  glm::vec2 reach_m() const;
  // How far a point lies beyond one of its sides: 0 and 1 are the ends, 2 and 3 the flanks.
  float beyond_m(int side, glm::vec2 point) const;
  bool meets(glm::vec2 start, glm::vec2 end) const;
  // The corners of the part of a convex polygon that it covers in plan. Empty for none.
  std::vector<glm::vec2> clip(std::span<const Edge> polygon) const;
};

inline constexpr int kBlockSides = 4;

// The polygons that it covers a part of, in order: those at its height, and all that they lead to
// without leaving it, such as a ramp.
std::vector<std::uint32_t> polygons_under(const Mesh& mesh, const Block& block);

}  // namespace townsfolk::nav
