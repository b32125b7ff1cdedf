#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/blocks/cutting.h"

namespace townsfolk::nav {

// A copy of a level's mesh with the blocks cut out, so that walking code needs no test for blocks.
// Its polygons are called pieces, and the original is called the whole mesh. Points are on pieces
// unless their name says "whole". It never changes, and any number of threads may query it.
class BlockedMesh {
 public:
  // The whole mesh must outlive this one. Each block is grown by a body's radius.
  BlockedMesh(const Mesh& whole, std::span<const Block> blocks);

  const Mesh& mesh() const { return mesh_; }
  bool is_touched(std::uint32_t whole_polygon) const {
    return cuts_.roots[whole_polygon] != Cuts::kNone;
  }
  bool is_blocked(const GroundPoint& point) const { return cuts_.blocked[point.polygon]; }
  // Returns the point's connected region of open ground. No route joins two regions.
  std::uint32_t region(const GroundPoint& point) const { return regions_[point.polygon]; }

  GroundPoint to_whole(const GroundPoint& point) const {
    return {point.position, cuts_.polygons[point.polygon]};
  }
  // Converts a point on the whole mesh to a point on a piece. A point on a block's outline counts
  // as open.
  GroundPoint from_whole(const GroundPoint& point) const {
    return is_touched(point.polygon) ? find_piece(point) : point;
  }

  // Finds the nearest open ground within `within_m` of a blocked point. It looks in `in_region`, or
  // else prefers a region with room to stand in.
  std::optional<GroundPoint> way_out(const GroundPoint& from, float within_m,
                                     std::optional<std::uint32_t> in_region,
                                     std::uint32_t& work) const;

  // Fills `near` with the blocks, slightly grown, that may affect a walk within this box.
  void find_near(glm::vec2 low, glm::vec2 high, std::vector<Block>& near) const;
  // Whether one of the `near` blocks obstructs a straight walk between two points of the whole
  // mesh.
  bool obstructs(std::span<const Block> near, const GroundPoint& whole_from,
                 const GroundPoint& whole_to) const;
  // Whether a straight move would end on a block, or pass well inside one.
  bool forbids(const GroundPoint& from, const GroundPoint& to) const;

 private:
  struct Box {
    glm::vec2 low;
    glm::vec2 high;
  };

  MeshData cut(const Mesh& whole);
  GroundPoint find_piece(const GroundPoint& point) const;
  void find_regions();

  std::vector<Block> blocks_;
  std::vector<Box> boxes_;
  Cuts cuts_;
  Mesh mesh_;
  std::vector<std::uint32_t> regions_;
  // Each region's area. The sum stops once there is room to stand.
  std::vector<float> room_m2_;
};

}  // namespace townsfolk::nav
