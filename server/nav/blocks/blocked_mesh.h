#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/blocks/cutting.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {

// A copy of a level's mesh with the blocks cut out, so that walking code needs no test for blocks.
// Its polygons are called pieces, and the original is called the whole mesh. Points are on pieces
// unless their name says "whole". Any number of threads may query it between two changes.
class BlockedMesh {
 public:
  // What a change did to the numbers of the pieces.
  struct Change {
    // The numbers from this one on were given out again.
    std::uint32_t first_dropped = 0;
    // The pieces that had those numbers.
    std::vector<Cuts::Piece> dropped;
  };

  // The whole mesh must outlive this one.
  explicit BlockedMesh(const Mesh& whole, std::span<const Block> blocks = {},
                       float body_radius_m = kBodyRadiusM)
      : body_radius_m_(body_radius_m), cuts_(whole) {
    set_blocks(blocks);
  }

  // Each block is grown by a body's radius. The result depends only on the list. The cost is that
  // of the blocks from the first that differs, so put those that changed last at the end.
  Change set_blocks(std::span<const Block> blocks);
  std::span<const Block> blocks() const { return given_; }
  // Gives the piece that a point from before the change was on, unless that piece is still in use.
  const Cuts::Piece* lost_piece(const Change& change, const GroundPoint& point) const {
    if (point.polygon >= change.first_dropped) {
      return &change.dropped[point.polygon - change.first_dropped];
    }
    return cuts_.pieces[point.polygon].retired ? &cuts_.pieces[point.polygon] : nullptr;
  }
  // As Cuts::work.
  std::uint64_t work() const { return cuts_.work; }

  const Mesh& mesh() const { return cuts_.mesh; }
  bool is_touched(std::uint32_t whole_polygon) const {
    return cuts_.roots[whole_polygon] != Cuts::kNone;
  }
  bool is_blocked(const GroundPoint& point) const { return cuts_.pieces[point.polygon].blocked; }
  // Returns the point's connected region of open ground. No route joins two regions.
  std::uint32_t region(const GroundPoint& point) const { return region_of(point.polygon); }

  GroundPoint to_whole(const GroundPoint& point) const {
    return {point.position, cuts_.pieces[point.polygon].polygon};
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

  // The same for a goal, which keeps to its own side of a block that has no thickness.
  std::optional<GroundPoint> shift_goal(const GroundPoint& goal, float within_m,
                                        std::uint32_t in_region, std::uint32_t& work) const;

  // Fills `near` with the blocks, slightly grown, that may affect a walk within this box. It
  // leaves out the blocks before number `first`.
  void find_near(glm::vec2 low, glm::vec2 high, std::vector<Block>& near,
                 std::size_t first = 0) const;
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

  GroundPoint find_piece(const GroundPoint& point) const;
  void place_links();
  // Each blocked piece is a region of its own.
  std::uint32_t region_of(std::uint32_t piece) const {
    return cuts_.pieces[piece].blocked ? regions_.size() + piece
                                       : regions_[cuts_.pieces[piece].island];
  }
  bool has_room_to_stand(std::uint32_t piece) const;

  float body_radius_m_;
  std::vector<Block> given_;
  // Those, grown by a body's radius.
  std::vector<Block> blocks_;
  std::vector<Box> boxes_;
  Cuts cuts_;
  // By island. Links join islands into regions.
  std::vector<std::uint32_t> regions_;
};

}  // namespace townsfolk::nav
