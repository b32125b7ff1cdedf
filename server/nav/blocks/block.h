#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

// A rectangle of ground on which nobody walks, such as a closed gate or a cart.
struct Block {
  // The centre's height selects the floor.
  glm::vec3 centre{};
  // A unit vector along the block's length.
  glm::vec2 axis{1, 0};
  // Half the block's length, and half its width.
  glm::vec2 half_m{};

  bool operator==(const Block&) const = default;

  Block grown(float by_m) const { return {centre, axis, half_m + by_m}; }
  // Returns the half extents of the block's axis-aligned bounding box.
  glm::vec2 reach_m() const;
  // Returns how far a point lies outside one side. Sides 0 and 1 are the ends, and 2 and 3 are the
  // long sides.
  float beyond_m(int side, glm::vec2 point) const;
  bool meets(glm::vec2 start, glm::vec2 end) const;
  // Returns the corners of the part of a convex polygon that the block covers in the xz plane.
  // Empty if it covers none.
  std::vector<glm::vec2> clip(std::span<const Edge> polygon) const;
};

inline constexpr int kBlockSides = 4;

// Returns the polygons that the block overlaps, sorted. These are the ones at its height, and all
// that connect to them under the block, such as a ramp.
std::vector<std::uint32_t> polygons_under(const Mesh& mesh, const Block& block);

}  // namespace townsfolk::nav
