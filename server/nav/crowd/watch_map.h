#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "aoi/coverage.h"
#include "base/state_stream.h"
#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

inline constexpr float kCellM = 4;

// A square of the level in the xz plane, counted from the level's low corner.
struct WatchCell {
  std::uint16_t column = 0;
  std::uint16_t row = 0;

  bool operator==(const WatchCell&) const = default;
};

// Which cells are watched. With this copy of the caller's coverage, finding the agents whose detail
// changes reads four bytes of each agent instead of its position.
class WatchMap {
 public:
  explicit WatchMap(const Bounds& bounds);

  // Returns whether anything changed. Ground that is no longer covered is dropped only if `tidy`.
  bool update(const aoi::Coverage* coverage, bool tidy);

  WatchCell cell_at(glm::vec3 position) const {
    // A position a rounding error below the bounds truncates to 0 as well.
    return {static_cast<std::uint16_t>(static_cast<int>((position.x - low_.x) * (1 / kCellM))),
            static_cast<std::uint16_t>(static_cast<int>((position.z - low_.y) * (1 / kCellM)))};
  }
  bool watches(WatchCell cell) const {
    return tiles_[cell.row / kTileCells * columns_ + cell.column / kTileCells] != 0;
  }
  bool has(WatchCell cell) const {
    const WatchCell last = cell_at({high_.x + 1, 0, high_.y + 1});
    return cell.column <= last.column && cell.row <= last.row;
  }
  std::size_t memory_bytes() const { return tiles_.size(); }
  void serialize(StateStream& stream);

 private:
  static constexpr unsigned kTileCells = 4;

  bool covers_tile(const aoi::Coverage& coverage, unsigned column, unsigned row) const;

  glm::vec2 low_;
  glm::vec2 high_;
  unsigned columns_;
  unsigned rows_;
  std::vector<std::uint8_t> tiles_;
  // Until the first step nothing is watched, so that adding agents starts no work.
  enum class Source : std::uint8_t { kNone, kEverything, kCoverage } source_ = Source::kNone;
};

}  // namespace townsfolk::nav
