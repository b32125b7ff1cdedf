#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "server/nav/blocks/block.h"

namespace townsfolk::nav {

// A cut may miss a block's side by this much, so that it leaves no sliver.
inline constexpr float kCutToleranceM = 0.05F;

// How the polygons of a mesh were cut into pieces. A polygon that no cut has changed keeps its
// number. A piece never changes its shape: a cut retires it, and adds new pieces at the end. So a
// cut writes only near its block, and the last cut can be undone at the same cost.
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
  struct Piece {
    // The polygon that it was cut from.
    std::uint32_t polygon = kNoPolygon;
    std::uint32_t leaf = kNone;
    // Open pieces that edges connect have the same island.
    std::uint32_t island = kNone;
    bool blocked = false;
    // Other pieces have its ground now, and no edge leads to it.
    bool retired = false;
  };

  // Nothing is cut yet. The whole mesh must outlive this.
  explicit Cuts(const Mesh& level);
  Cuts(const Cuts&) = delete;
  Cuts& operator=(const Cuts&) = delete;

  // Cuts the block's outline into the mesh. The pieces under it remain, so that an agent who stands
  // there can walk off. No edge leads onto one from open ground.
  void cut_out(const Block& block);
  // Undoes all but the first `count` cuts.
  void undo_to(std::size_t count);
  // How many pieces there were after the first `count` cuts.
  std::uint32_t pieces_after(std::size_t count) const {
    return count < marks.size() ? marks[count].pieces : pieces.size();
  }

  const Mesh& whole;
  // Its polygons are the pieces. The cuts leave its links alone.
  Mesh mesh;
  std::vector<Piece> pieces;
  std::vector<Node> nodes;
  // Each polygon's root node, or kNone if no cut has changed it.
  std::vector<std::uint32_t> roots;
  // For each edge of `mesh`, the piece across it, also where a block has made the edge a wall.
  std::vector<std::uint32_t> across;
  std::uint32_t island_count = 0;
  // The pieces that all cuts so far have written or searched.
  std::uint64_t work = 0;

  // The sizes before a cut.
  struct Mark {
    std::size_t pieces;
    std::size_t nodes;
    std::uint32_t islands;
    std::size_t writes;
  };
  std::vector<Mark> marks;
  // Each restores one value that a cut has overwritten.
  std::vector<std::function<void()>> writes;
};

}  // namespace townsfolk::nav
