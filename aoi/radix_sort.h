#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>

#include "aoi/buffer.h"

namespace townsfolk::aoi {

// Sorts by the low `bits` bits of `rank(item)`. The bits above them must be zero.
template <typename T, typename Rank>
void radix_sort(Buffer<T>& items, Buffer<T>& spare, int bits, Rank rank) {
  constexpr std::size_t kFewItems = 96;
  constexpr int kMaxDigitBits = 12;
  const std::size_t count = items.size();
  spare.end_at(spare.restart(count) + count);
  if (count <= kFewItems) {
    std::sort(items.begin(), items.end(),
              [&](const T& a, const T& b) { return rank(a) < rank(b); });
    return;
  }
  // Wide digits save passes, but each bucket costs about as much as an item.
  const int widest = std::min<int>(kMaxDigitBits, std::bit_width(count));
  const int passes = (bits + widest - 1) / widest;
  const int digit_bits = (bits + passes - 1) / passes;
  const std::uint32_t mask = (1U << digit_bits) - 1;
  std::array<std::uint32_t, 1 << kMaxDigitBits> starts;
  for (int shift = 0; shift < bits; shift += digit_bits) {
    std::fill_n(starts.begin(), mask + 1, 0);
    for (const T& item : items) ++starts[(rank(item) >> shift) & mask];
    std::exclusive_scan(starts.begin(), starts.begin() + mask + 1, starts.begin(), 0U);
    T* sorted = spare.begin();
    for (const T& item : items) sorted[starts[(rank(item) >> shift) & mask]++] = item;
    std::swap(items, spare);
  }
}

}  // namespace townsfolk::aoi
