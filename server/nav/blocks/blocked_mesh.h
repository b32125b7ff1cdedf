#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/blocks/cutting.h"

namespace townsfolk::nav {

// A level with blocks on it, as a mesh of its own on which walking needs no thought of them. Its
// polygons are called pieces, to tell them from those of the whole mesh, and its points are on
// pieces unless they are said to be whole. It never changes, and any number of threads may query
// it.
class BlockedMesh {
 public:
  // The whole mesh must outlive it. Centres keep a body's radius from each block.
  BlockedMesh(const Mesh& whole, std::span<const Block> blocks);

  const Mesh& mesh() const { return mesh_; }
  bool is_touched(std::uint32_t whole_polygon) const {
    return cuts_.roots[whole_polygon] != Cuts::kNone;
  }
  bool is_blocked(const GroundPoint& point) const { return cuts_.blocked[point.polygon]; }
  // No way leads from one region of open ground to another.
  std::uint32_t region(const GroundPoint& point) const { return regions_[point.polygon]; }

  GroundPoint to_whole(const GroundPoint& point) const {
    return {point.position, cuts_.polygons[point.polygon]};
  }
  // A point on a block's outline counts as open.
  GroundPoint from_whole(const GroundPoint& point) const {
    return is_touched(point.polygon) ? find_piece(point) : point;
  }

  // From blocked ground, the nearest open ground within that distance, in that region or else in
  // any that has room to stand in.
  std::optional<GroundPoint> way_out(const GroundPoint& from, float within_m,
                                     std::optional<std::uint32_t> in_region,
                                     std::uint32_t& work) const;

  // Sets `near` to the blocks that may matter to a walk within this box, a little grown.
  void find_near(glm::vec2 low, glm::vec2 high, std::vector<Block>& near) const;
  // Whether one of those is in the way of a straight walk between whole points.
  bool bars(std::span<const Block> near, const GroundPoint& whole_from,
            const GroundPoint& whole_to) const;
  // Whether going straight there would lead onto a block, or well into one.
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
  // By region. Counting stops once there is room.
  std::vector<float> room_m2_;
};

}  // namespace townsfolk::nav
