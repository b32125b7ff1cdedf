#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/counting_sort.h"

namespace townsfolk::base {

// Finds the items near a point. An item has a `position` with finite x, y and z, within 1,000 km
// of 0. The items are sorted into square cells along x and z, row after row.
//
// The cells cover only the box round the items. If that needs more than about two cells for each
// item, the columns and rows wrap, and far places share a cell. So empty ground costs nothing.
//
// Any number of threads may ask at once. Answers come in an order that depends only on the items,
// and a grid that is rebuilt from its own items() gives the same order.
template <typename Item>
class Grid {
 public:
  // A cell is at least 0.25 m wide.
  explicit Grid(float cell_m) : cells_per_m_(1 / std::max(0.25F, cell_m)) {}

  // The item is not found until the next rebuild().
  void add(const Item& item) { added_.push_back(item); }
  // Replaces the grid's items with those that were added since the last rebuild.
  void rebuild() {
    items_.resize(added_.size());
    if (added_.empty()) return;
    fit_axes();
    cells_.resize(added_.size());
    std::ranges::transform(added_, cells_.begin(), [&](const Item& item) {
      return x_.wrap(cell_of(x_, item.position.x)) + row_start(cell_of(z_, item.position.z));
    });
    order_.sort(cells_, std::size_t{x_.size} * z_.size,
                [&](std::size_t from, std::size_t to) { items_[to] = added_[from]; });
    added_.clear();
  }
  std::span<const Item> items() const { return items_; }

  // Visits spans of items: one for each row of cells, or two where the row wraps. They hold each
  // item that is within `reach_m` along x and z once, and some that are further away.
  template <typename Point, typename Visit>
  void for_each_run(const Point& centre, float reach_m, const Visit& visit) const {
    if (items_.empty() || !(reach_m >= 0)) return;
    const auto [left, columns] = cells_around(x_, centre.x, reach_m);
    const auto [top, rows] = cells_around(z_, centre.z, reach_m);
    const std::uint32_t right = std::min(left + columns, x_.size);
    const std::uint32_t wrapped = left + columns - right;
    for (std::uint32_t row = top; row < top + rows; ++row) {
      const std::uint32_t* starts = &order_.start(row_start(row));
      visit(std::span(items_.data() + starts[left], items_.data() + starts[right]));
      if (wrapped == 0) continue;
      visit(std::span(items_.data() + starts[0], items_.data() + starts[wrapped]));
    }
  }

  // Visits the items within the radius, in three dimensions, edge included.
  template <typename Point, typename Visit>
  void for_each_within(const Point& centre, float radius_m, const Visit& visit) const {
    sample_within(centre, radius_m, UINT32_MAX, 0, visit);
  }

  // Like for_each_within, but tries at most `most` evenly spaced items of each run, which limits
  // the cost in a crowd. `turn` picks which.
  template <typename Point, typename Visit>
  void sample_within(const Point& centre, float radius_m, std::uint32_t most, std::uint32_t turn,
                     const Visit& visit) const {
    for_each_run(centre, radius_m, [&](std::span<const Item> run) {
      const std::uint32_t stride = static_cast<std::uint32_t>(run.size()) / most + 1;
      for (std::size_t i = turn % stride; i < run.size(); i += stride) {
        const float x = run[i].position.x - centre.x;
        const float y = run[i].position.y - centre.y;
        const float z = run[i].position.z - centre.z;
        if (x * x + y * y + z * z <= radius_m * radius_m) visit(run[i]);
      }
    });
  }

 private:
  struct Axis {
    float low_m = 0;
    float high_m = 0;
    // The number of cells after which the axis wraps. It is a power of two.
    std::uint32_t size = 1;

    std::uint32_t wrap(std::uint32_t cell) const { return cell & (size - 1); }
  };
  struct CellRange {
    std::uint32_t first;
    std::uint32_t count;
  };

  // The cell is not yet wrapped. A point outside the box, or a NaN, gets a cell at the box's edge.
  std::uint32_t cell_of(const Axis& axis, float metres) const {
    const float inside_m = std::min(axis.high_m, std::max(axis.low_m, metres));
    return static_cast<std::uint32_t>((inside_m - axis.low_m) * cells_per_m_);
  }
  std::uint32_t row_start(std::uint32_t row) const { return z_.wrap(row) * x_.size; }
  CellRange cells_around(const Axis& axis, float metres, float reach_m) const {
    const std::uint32_t first = cell_of(axis, metres - reach_m);
    return {axis.wrap(first), std::min(cell_of(axis, metres + reach_m) - first + 1, axis.size)};
  }

  void fit_axes() {
    const auto& first = added_.front().position;
    Axis x{first.x, first.x};
    Axis z{first.z, first.z};
    for (const Item& item : added_) {
      x = {std::min(x.low_m, item.position.x), std::max(x.high_m, item.position.x)};
      z = {std::min(z.low_m, item.position.z), std::max(z.high_m, item.position.z)};
    }
    x.size = std::bit_ceil(cell_of(x, x.high_m) + 1);
    z.size = std::bit_ceil(cell_of(z, z.high_m) + 1);
    const std::uint64_t cells_max = std::max<std::uint64_t>(2 * added_.size(), 256);
    while (std::uint64_t{x.size} * z.size > cells_max) (x.size > z.size ? x : z).size /= 2;
    x_ = x;
    z_ = z;
  }

  float cells_per_m_;
  Axis x_;
  Axis z_;
  CountingSort order_;
  AlignedVector<Item> items_;
  AlignedVector<Item> added_;
  // The cell of each added item, during a rebuild.
  std::vector<std::uint32_t> cells_;
};

}  // namespace townsfolk::base
