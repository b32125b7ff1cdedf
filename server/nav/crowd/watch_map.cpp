#include "server/nav/crowd/watch_map.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace townsfolk::nav {
namespace {

// Returns the bits of the cells from `first` to `last` along one axis that lie in this tile. The
// bits of neighbouring cells are `stride` apart.
unsigned bits_between(unsigned first, unsigned last, unsigned tile, unsigned stride) {
  const unsigned origin = tile * kTileCells;
  const unsigned begin = std::max(first, origin) - origin;
  const unsigned end = std::min(last + 1 - origin, kTileCells);
  return (1U << end * stride) - (1U << begin * stride);
}

}  // namespace

WatchMap::WatchMap(const Bounds& bounds)
    : low_(xz(bounds.low)),
      high_(xz(bounds.high)),
      last_(cell_at(bounds.high + 1.0F)),
      columns_(last_.column / kTileCells + 1),
      tiles_(tile_of(last_) + 1),
      marks_(tiles_.size()) {}

WatchCell WatchMap::nearest_cell(glm::vec2 point) const {
  return cell_at({std::min(high_.x + 1, std::max(low_.x, point.x)), 0,
                  std::min(high_.y + 1, std::max(low_.y, point.y))});
}

const std::vector<WatchMap::Change>& WatchMap::update(const WatchedGround& ground) {
  changes_.clear();
  if (std::exchange(watches_all_, !ground) && !ground) return changes_;
  if (ground) {
    for (const WatchedSquare& square : *ground) mark(square);
  } else {
    mark({low_, std::numeric_limits<float>::infinity()});
  }
  for (const std::uint32_t tile : watched_tiles_) {
    if (marks_[tile] == 0) set_tile(tile, 0);
  }
  for (const std::uint32_t tile : marked_tiles_) set_tile(tile, std::exchange(marks_[tile], 0));
  watched_tiles_.swap(marked_tiles_);
  marked_tiles_.clear();
  return changes_;
}

void WatchMap::mark(const WatchedSquare& square) {
  const glm::vec2 low = square.centre - square.reach_m;
  const glm::vec2 high = square.centre + square.reach_m;
  const bool touches = square.reach_m >= 0 && high.x >= low_.x && high.y >= low_.y &&
                       low.x <= high_.x && low.y <= high_.y;
  if (!touches) return;
  constexpr unsigned kEachRow = 0x1111;
  const WatchCell first = nearest_cell(low);
  const WatchCell last = nearest_cell(high);
  for (unsigned row = first.row / kTileCells; row <= last.row / kTileCells; ++row) {
    const unsigned rows = bits_between(first.row, last.row, row, kTileCells);
    for (unsigned at = first.column / kTileCells; at <= last.column / kTileCells; ++at) {
      const std::uint32_t tile = row * columns_ + at;
      if (marks_[tile] == 0) marked_tiles_.push_back(tile);
      marks_[tile] |= rows & bits_between(first.column, last.column, at, 1) * kEachRow;
    }
  }
}

void WatchMap::set_tile(std::uint32_t tile, CellBits cells) {
  const CellBits before = std::exchange(tiles_[tile], cells);
  if (before == cells) return;
  const WatchCell corner{static_cast<std::uint16_t>(tile % columns_ * kTileCells),
                         static_cast<std::uint16_t>(tile / columns_ * kTileCells)};
  changes_.push_back({corner, (cells & ~before) != 0, (before & ~cells) != 0});
}

float WatchMap::time_to_leave(WatchCell cell, glm::vec2 position, glm::vec2 velocity) const {
  const unsigned side = tiles_[tile_of(cell)] == 0 ? kTileCells : 1;
  const glm::vec2 corner = low_ + glm::vec2(cell.column & -side, cell.row & -side) * kCellM;
  const auto along = [&](int axis) {
    const float inside_m = position[axis] - corner[axis];
    const float left_m = velocity[axis] > 0 ? side * kCellM - inside_m : inside_m;
    return std::max(left_m, 1e-4F) / std::max(std::abs(velocity[axis]), 1e-9F);
  };
  return std::min(along(0), along(1));
}

void WatchMap::serialize(StateStream& stream) {
  stream.fields(watches_all_, tiles_);
  if (!stream.reading()) return;
  stream.require(tiles_.size() == marks_.size(), "the map of watched ground");
  watched_tiles_.clear();
  for (std::uint32_t tile = 0; tile < tiles_.size(); ++tile) {
    if (tiles_[tile] != 0) watched_tiles_.push_back(tile);
  }
}

}  // namespace townsfolk::nav
