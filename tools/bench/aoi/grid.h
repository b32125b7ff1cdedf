#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "tools/bench/aoi/methods.h"

namespace townsfolk::bench {

// Whether a point is within `range` of a centre along both axes, with no branch.
inline int in_square(std::int32_t dx, std::int32_t dz, std::int32_t range) {
  const auto width = static_cast<std::uint32_t>(2 * range);
  return static_cast<int>(static_cast<std::uint32_t>(dx + range) <= width) &
         static_cast<int>(static_cast<std::uint32_t>(dz + range) <= width);
}

// Items counting-sorted by cell, so that a run of cells in one row is one span.
template <typename Item>
class CellGrid {
 public:
  // `cell_m` is a power of two.
  CellGrid(float side_m, float cell_m)
      : shift_(std::ilogb(cell_m * 256)),
        side_((to_units(side_m) >> shift_) + 1),
        starts_(side_ * side_ + 2) {}

  void fill(std::span<const Item> items) {
    std::ranges::fill(starts_, 0);
    for (const Item& item : items) ++starts_[cell_of(item) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sorted_.resize(items.size());
    for (const Item& item : items) sorted_[starts_[cell_of(item) + 1]++] = item;
  }

  std::span<const Item> items() const { return sorted_; }
  // Returns the row or column nearest to a coordinate.
  int line(std::int32_t units) const { return std::clamp(units >> shift_, 0, side_ - 1); }
  std::span<const Item> run(int row, int first_column, int last_column) const {
    return {sorted_.data() + starts_[row * side_ + first_column],
            sorted_.data() + starts_[row * side_ + last_column + 1]};
  }
  template <typename Visit>
  void for_each_run(std::int32_t x, std::int32_t z, std::int32_t range, Visit visit) const {
    const int left = line(x - range);
    const int right = line(x + range);
    for (int row = line(z - range), last = line(z + range); row <= last; ++row) {
      visit(run(row, left, right));
    }
  }

 private:
  int cell_of(const Item& item) const { return (item.z >> shift_) * side_ + (item.x >> shift_); }

  int shift_;
  int side_;
  std::vector<std::uint32_t> starts_;
  std::vector<Item> sorted_;
};

}  // namespace townsfolk::bench
