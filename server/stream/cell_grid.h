#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/vec3.hpp>

#include "aoi/types.h"

namespace townsfolk::stream {

using Cell = std::uint32_t;

// Both ends are included. The default holds no cell.
struct CellRect {
  int first_column = 0;
  int last_column = -1;
  int first_row = 0;
  int last_row = -1;

  bool operator==(const CellRect&) const = default;
};

// A grid of large square cells over the ground. A point outside belongs to the nearest cell.
class CellGrid {
 public:
  explicit CellGrid(const aoi::Bounds& bounds, float cell_m = 32)
      : bounds_(bounds),
        cells_per_m_(1 / cell_m),
        columns_(static_cast<int>((bounds.max_x - bounds.min_x) / cell_m) + 1),
        rows_(static_cast<int>((bounds.max_z - bounds.min_z) / cell_m) + 1) {}

  std::size_t size() const { return static_cast<std::size_t>(columns_) * rows_; }
  Cell cell_of(glm::vec3 position) const { return row(position.z) * columns_ + column(position.x); }
  glm::vec3 centre_of(Cell cell) const {
    const auto middle_m = [&](int index) {
      return (static_cast<float>(index) + 0.5F) / cells_per_m_;
    };
    const int number = static_cast<int>(cell);
    return {bounds_.min_x + middle_m(number % columns_), 0,
            bounds_.min_z + middle_m(number / columns_)};
  }
  CellRect around(glm::vec3 centre, float reach_m) const {
    return {column(centre.x - reach_m), column(centre.x + reach_m), row(centre.z - reach_m),
            row(centre.z + reach_m)};
  }

  template <typename Visit>
  void for_each(const CellRect& rect, Visit visit) const {
    for (int z = rect.first_row; z <= rect.last_row; ++z) {
      for (int x = rect.first_column; x <= rect.last_column; ++x) visit(Cell(z * columns_ + x));
    }
  }

 private:
  int index(float metres, int count) const {
    return static_cast<int>(std::clamp(metres * cells_per_m_, 0.0F, static_cast<float>(count - 1)));
  }
  int column(float x) const { return index(x - bounds_.min_x, columns_); }
  int row(float z) const { return index(z - bounds_.min_z, rows_); }

  aoi::Bounds bounds_;
  float cells_per_m_;
  int columns_;
  int rows_;
};

}  // namespace townsfolk::stream
