#pragma once

#include <cstdint>
#include <vector>

#include "base/state_stream.h"
#include "server/nav/crowd/crowd_types.h"

namespace townsfolk::nav {

inline constexpr float kCellM = 4;
// A tile is a square of this many cells each way.
inline constexpr unsigned kTileCells = 4;
inline constexpr float kTileM = kTileCells * kCellM;

// A square of the level in the xz plane, counted from the level's low corner.
struct WatchCell {
  std::uint16_t column = 0;
  std::uint16_t row = 0;

  bool operator==(const WatchCell&) const = default;
};

// Which cells are watched. An update costs what the watched ground does, whatever the level's size.
class WatchMap {
 public:
  // A tile in which other cells are watched than before.
  struct Change {
    // The tile's first cell.
    WatchCell corner;
    bool gained = false;
    bool lost = false;
  };

  explicit WatchMap(const Bounds& bounds);

  // The result holds until the next call.
  const std::vector<Change>& update(const WatchedGround& ground);

  // The position must be on the level.
  WatchCell cell_at(glm::vec3 position) const {
    // A position a rounding error below the bounds truncates to 0 as well.
    return {static_cast<std::uint16_t>(static_cast<int>((position.x - low_.x) * (1 / kCellM))),
            static_cast<std::uint16_t>(static_cast<int>((position.z - low_.y) * (1 / kCellM)))};
  }
  // The point may be anywhere. A NaN counts as lower than the level.
  WatchCell nearest_cell(glm::vec2 point) const;
  WatchCell last_cell() const { return last_; }
  bool has(WatchCell cell) const { return cell.column <= last_.column && cell.row <= last_.row; }
  bool watches(WatchCell cell) const {
    const unsigned bit = cell.row % kTileCells * kTileCells + cell.column % kTileCells;
    return (tiles_[tile_of(cell)] >> bit & 1) != 0;
  }
  // How long it takes a body in an unwatched cell to leave its tile, in the time unit of the
  // velocity. If a part of the tile is watched, it is the time to leave the cell.
  float time_to_leave(WatchCell cell, glm::vec2 position, glm::vec2 velocity) const;

  std::size_t memory_bytes() const { return 2 * tiles_.size() * sizeof(CellBits); }
  void serialize(StateStream& stream);

 private:
  // One bit for each cell of a tile, row after row.
  using CellBits = std::uint16_t;

  std::uint32_t tile_of(WatchCell cell) const {
    return cell.row / kTileCells * columns_ + cell.column / kTileCells;
  }
  void mark(const WatchedSquare& square);
  void set_tile(std::uint32_t tile, CellBits cells);

  glm::vec2 low_;
  glm::vec2 high_;
  WatchCell last_;
  unsigned columns_;
  // Until the first step nothing is watched, so that adding agents starts no work.
  std::vector<CellBits> tiles_;
  bool watches_all_ = false;
  // The tiles that have a watched cell.
  std::vector<std::uint32_t> watched_tiles_;
  // The next values of `tiles_` and `watched_tiles_`. They are clear between updates.
  std::vector<CellBits> marks_;
  std::vector<std::uint32_t> marked_tiles_;
  std::vector<Change> changes_;
};

}  // namespace townsfolk::nav
