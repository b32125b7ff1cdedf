#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "aoi/types.h"

namespace townsfolk::aoi {

// A coarse bitmap of the ground that is near some observer, so that a caller can keep the rest of
// its entities out of the lists. Each round, call clear() and then mark() for every observer.
class Coverage {
 public:
  static constexpr std::size_t kMaxCells = std::size_t{1} << 26;

  static absl::StatusOr<Coverage> create(const Bounds& bounds, float cell_m = 32);

  // Starts a round with nothing marked.
  void clear();
  // Marks every cell that the square touches; `reach_m` is the range plus the caller's margin.
  // What lies outside the bounds is ignored, as is a square with a NaN or a negative reach.
  void mark(float x, float z, float reach_m);

  // Whether the position's cell is marked. False outside the bounds.
  bool contains(float x, float z) const {
    if (!bounds_.contains(x, z)) return false;
    const std::uint32_t column = cell(x, bounds_.min_x);
    const std::uint64_t word = marked_[cell(z, bounds_.min_z) * words_per_row_ + column / 64];
    return ((word >> (column % 64)) & 1) != 0;
  }
  // Whether this round marked a cell that the last round did not. If so, an entity that has not
  // moved may now be covered.
  bool grew() const { return grew_; }
  bool empty() const { return empty_; }

 private:
  Coverage(const Bounds& bounds, float cell_m);

  std::uint32_t cell(float metres, float min) const {
    return static_cast<std::uint32_t>((metres - min) * cells_per_m_);
  }

  Bounds bounds_;
  float cells_per_m_;
  std::size_t words_per_row_;
  std::vector<std::uint64_t> marked_;
  std::vector<std::uint64_t> marked_before_;
  bool grew_ = false;
  bool empty_ = true;
};

}  // namespace townsfolk::aoi
