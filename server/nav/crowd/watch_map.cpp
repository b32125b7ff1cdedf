#include "server/nav/crowd/watch_map.h"

#include <utility>

namespace townsfolk::nav {

WatchMap::WatchMap(const Bounds& bounds)
    : low_(xz(bounds.low)),
      high_(xz(bounds.high)),
      columns_(cell_at(bounds.high + 1.0F).column / kTileCells + 1),
      rows_(cell_at(bounds.high + 1.0F).row / kTileCells + 1),
      tiles_(std::size_t{columns_} * rows_) {}

bool WatchMap::update(const aoi::Coverage* coverage, bool tidy) {
  const Source source = coverage != nullptr ? Source::kCoverage : Source::kEverything;
  const bool same_source = std::exchange(source_, source) == source;
  if (coverage == nullptr) {
    if (!same_source) std::ranges::fill(tiles_, 1);
    return !same_source;
  }
  if (same_source && !coverage->grew() && !tidy) return false;
  bool changed = false;
  for (unsigned row = 0; row < rows_; ++row) {
    for (unsigned column = 0; column < columns_; ++column) {
      const std::uint8_t covered = !coverage->empty() && covers_tile(*coverage, column, row);
      changed |= std::exchange(tiles_[row * columns_ + column], covered) != covered;
    }
  }
  return changed;
}

void WatchMap::serialize(StateStream& stream) {
  const std::size_t count = tiles_.size();
  stream.field_within(source_, Source::kNone, Source::kCoverage, "a way of watching");
  stream.fields(tiles_);
  stream.require(tiles_.size() == count, "the map of watched ground");
}

// Coverage cells are no smaller than a tile, so testing the corners is enough.
bool WatchMap::covers_tile(const aoi::Coverage& coverage, unsigned column, unsigned row) const {
  constexpr float kTileM = kTileCells * kCellM;
  constexpr float kInsetM = 0.01F;
  const glm::vec2 origin = low_ + glm::vec2(column, row) * kTileM;
  const float west = std::min(origin.x + kInsetM, high_.x);
  const float east = std::min(origin.x + kTileM - kInsetM, high_.x);
  const float north = std::min(origin.y + kInsetM, high_.y);
  const float south = std::min(origin.y + kTileM - kInsetM, high_.y);
  return coverage.contains(west, north) || coverage.contains(east, north) ||
         coverage.contains(west, south) || coverage.contains(east, south);
}

}  // namespace townsfolk::nav
