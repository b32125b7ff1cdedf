#include "aoi/coverage.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace townsfolk::aoi {

absl::StatusOr<Coverage> Coverage::create(const Bounds& bounds, float cell_m) {
  if (absl::Status status = check(bounds); !status.ok()) return status;
  const double columns = (bounds.max_x - bounds.min_x) / static_cast<double>(cell_m) + 1;
  const double rows = (bounds.max_z - bounds.min_z) / static_cast<double>(cell_m) + 1;
  if (!std::isfinite(cell_m) || cell_m < 1 || columns * rows > kMaxCells) {
    return absl::InvalidArgumentError(
        absl::StrCat("a coverage cell of ", cell_m, " m cannot be used: choose one of 1 m or more ",
                     "that divides the bounds into at most ", kMaxCells, " cells"));
  }
  return Coverage(bounds, cell_m);
}

Coverage::Coverage(const Bounds& bounds, float cell_m)
    : bounds_(bounds),
      cells_per_m_(1 / cell_m),
      words_per_row_(cell(bounds.max_x, bounds.min_x) / 64 + 1),
      marked_(words_per_row_ * (cell(bounds.max_z, bounds.min_z) + 1)),
      marked_before_(marked_.size()) {}

void Coverage::clear() {
  marked_.swap(marked_before_);
  std::ranges::fill(marked_, 0);
  grew_ = false;
  empty_ = true;
}

void Coverage::mark(float x, float z, float reach_m) {
  const bool touches = reach_m >= 0 && x + reach_m >= bounds_.min_x &&
                       x - reach_m <= bounds_.max_x && z + reach_m >= bounds_.min_z &&
                       z - reach_m <= bounds_.max_z;
  if (!touches) return;
  empty_ = false;
  const std::uint32_t left = cell(std::max(x - reach_m, bounds_.min_x), bounds_.min_x);
  const std::uint32_t right = cell(std::min(x + reach_m, bounds_.max_x), bounds_.min_x);
  const std::uint32_t top = cell(std::max(z - reach_m, bounds_.min_z), bounds_.min_z);
  const std::uint32_t bottom = cell(std::min(z + reach_m, bounds_.max_z), bounds_.min_z);
  for (std::uint32_t word = left / 64; word <= right / 64; ++word) {
    std::uint64_t bits = ~std::uint64_t{0};
    if (word == left / 64) bits &= ~std::uint64_t{0} << (left % 64);
    if (word == right / 64) bits &= ~std::uint64_t{0} >> (63 - right % 64);
    for (std::uint32_t row = top; row <= bottom; ++row) {
      const std::size_t at = row * words_per_row_ + word;
      marked_[at] |= bits;
      grew_ |= (bits & ~marked_before_[at]) != 0;
    }
  }
}

}  // namespace townsfolk::aoi
