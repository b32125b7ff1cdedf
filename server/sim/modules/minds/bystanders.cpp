#include "server/sim/modules/minds/bystanders.h"

#include <cmath>
#include <numeric>

#include "aoi/prefetch.h"

namespace townsfolk::sim {

void Bystanders::rebuild(std::span<const Spot> spots) {
  constexpr float kSmallestCellM = 4;
  const float width_m = bounds_.max_x - bounds_.min_x;
  const float depth_m = bounds_.max_z - bounds_.min_z;
  // No more cells than people, so that an empty landscape costs nothing to clear.
  cells_per_m_ = 1 / std::max(kSmallestCellM,
                              std::sqrt(width_m * depth_m / static_cast<float>(spots.size() + 1)));
  columns_ = static_cast<int>(width_m * cells_per_m_) + 1;
  rows_ = static_cast<int>(depth_m * cells_per_m_) + 1;

  starts_.assign(columns_ * rows_ + 1, 0);
  cells_.resize(spots.size());
  for (std::size_t i = 0; i < spots.size(); ++i) ++starts_[cells_[i] = cell_of(spots[i])];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  spots_.resize(spots.size());
  for (std::size_t i = 0; i < spots.size(); ++i) spots_[--starts_[cells_[i]]] = spots[i];
}

void Bystanders::prefetch(glm::vec3 centre, float reach_m) const {
  constexpr std::uint32_t kSpotsPerLine = 64 / sizeof(Spot);
  const int left = column_of(centre.x - reach_m);
  const int right = column_of(centre.x + reach_m);
  const int last_row = row_of(centre.z + reach_m);
  for (int row = row_of(centre.z - reach_m); row <= last_row; ++row) {
    const std::uint32_t end = starts_[row * columns_ + right + 1];
    for (std::uint32_t i = starts_[row * columns_ + left]; i < end; i += kSpotsPerLine) {
      aoi::prefetch(&spots_[i]);
    }
  }
}

void Bystanders::remove(const Spot& spot) {
  constexpr float kOutOfSightM = 1e6F;
  const int cell = cell_of(spot);
  for (std::uint32_t i = starts_[cell]; i < starts_[cell + 1]; ++i) {
    if (spots_[i].npc == spot.npc) spots_[i].at.y = kOutOfSightM;
  }
}

}  // namespace townsfolk::sim
