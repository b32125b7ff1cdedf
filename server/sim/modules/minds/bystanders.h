#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "aoi/types.h"
#include "base/huge_pages.h"

namespace townsfolk::sim {

// A copy of where people stand, laid out by small cells. A glance reaches only a few metres and
// there are thousands in a tick, so the 32 m bands of the sentinel lists are too coarse for it.
class Bystanders {
 public:
  struct Spot {
    glm::vec3 at;
    std::uint32_t npc;
  };

  explicit Bystanders(const aoi::Bounds& bounds) : bounds_(bounds) {}

  void rebuild(std::span<const Spot> spots);
  void remove(const Spot& spot);
  // Starts to bring into the cache what for_each_near would read.
  void prefetch(glm::vec3 centre, float reach_m) const;

  // Visits all in the square of that reach, and some beyond, in no set order.
  template <typename Visit>
  void for_each_near(glm::vec3 centre, float reach_m, const Visit& visit) const {
    const int left = column_of(centre.x - reach_m);
    const int right = column_of(centre.x + reach_m);
    const int last_row = row_of(centre.z + reach_m);
    for (int row = row_of(centre.z - reach_m); row <= last_row; ++row) {
      const Spot* end = spots_.data() + starts_[row * columns_ + right + 1];
      for (const Spot* spot = spots_.data() + starts_[row * columns_ + left]; spot != end; ++spot) {
        visit(*spot);
      }
    }
  }

 private:
  int step_of(float metres, int count) const {
    return static_cast<int>(std::clamp(metres * cells_per_m_, 0.0F, static_cast<float>(count - 1)));
  }
  int column_of(float x) const { return step_of(x - bounds_.min_x, columns_); }
  int row_of(float z) const { return step_of(z - bounds_.min_z, rows_); }
  int cell_of(const Spot& spot) const {
    return row_of(spot.at.z) * columns_ + column_of(spot.at.x);
  }

  aoi::Bounds bounds_;
  float cells_per_m_ = 0;
  int columns_ = 1;
  int rows_ = 1;
  std::vector<std::uint32_t> starts_{0, 0};
  base::HugeVector<Spot> spots_;  // By cell, row after row.
  std::vector<std::uint32_t> cells_;
};

}  // namespace townsfolk::sim
