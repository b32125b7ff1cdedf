#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/blocks/block.h"

namespace townsfolk::nav {

// A cut may miss a block's side by this much, so that it leaves no sliver.
inline constexpr float kCutToleranceM = 0.05F;

// How the polygons of a mesh were cut into pieces. A polygon that was left whole keeps its number,
// and so does one piece of each of the others. The remaining pieces are numbered after them.
struct Cuts {
  static constexpr std::uint32_t kNone = UINT32_MAX;

  // A node of a cut polygon's binary partition tree: either a piece, or a line with a child on each
  // side.
  struct Node {
    std::uint32_t piece = kNoPolygon;
    glm::vec2 start{};
    glm::vec2 direction{};
    std::array<std::uint32_t, 2> right_and_left{};

    float left_m(glm::vec2 point) const { return xz_cross(direction, point - start); }
  };

  std::vector<Node> nodes;
  // Each polygon's root node, or kNone if no block touches it.
  std::vector<std::uint32_t> roots;
  // For each piece, the polygon that it was cut from.
  std::vector<std::uint32_t> polygons;
  std::vector<bool> blocked;
};

// Returns the mesh with each block's outline cut into it. The pieces under a block remain, so that
// an agent who stands there can walk off. No edge or link leads onto one from open ground.
MeshData cut_out(const Mesh& whole, std::span<const Block> blocks, Cuts& cuts);

}  // namespace townsfolk::nav
