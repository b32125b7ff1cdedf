#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>

#include "aoi/buffer.h"

namespace townsfolk::aoi {

// Sorts by the bits of `rank(item)` from `low_bit` up to `end_bit`, least significant digit first.
template <typename T, typename Rank>
void sort_by_digits(Buffer<T>& items, Buffer<T>& spare, int low_bit, int end_bit, Rank rank) {
  // Wide digits save passes, but each bucket costs about as much as an item.
  constexpr int kMaxDigitBits = 11;
  const int widest = std::min<int>(kMaxDigitBits, std::bit_width(items.size()));
  const int passes = (end_bit - low_bit + widest - 1) / widest;
  const int digit_bits = (end_bit - low_bit + passes - 1) / passes;
  const std::uint32_t mask = (1U << digit_bits) - 1;
  std::array<std::uint32_t, 1 << kMaxDigitBits> starts;
  for (int shift = low_bit; shift < end_bit; shift += digit_bits) {
    std::fill_n(starts.begin(), mask + 1, 0);
    for (const T& item : items) ++starts[(rank(item) >> shift) & mask];
    std::exclusive_scan(starts.begin(), starts.begin() + mask + 1, starts.begin(), 0U);
    T* sorted = spare.begin();
    for (const T& item : items) sorted[starts[(rank(item) >> shift) & mask]++] = item;
    std::swap(items, spare);
  }
}

// Sorts by `rank(item)`, which has at most `bits` bits. Radix passes take only as many of the top
// bits as leave few items tied, and comparisons settle those.
template <typename T, typename Rank>
void radix_sort(Buffer<T>& items, Buffer<T>& spare, int bits, Rank rank) {
  constexpr std::size_t kFewItems = 64;
  constexpr int kSpareBits = 6;
  const auto before = [rank](const T& a, const T& b) { return rank(a) < rank(b); };
  const std::size_t count = items.size();
  spare.end_at(spare.restart(count) + count);
  if (count <= kFewItems) return std::sort(items.begin(), items.end(), before);

  const int low_bit = std::max<int>(0, bits - static_cast<int>(std::bit_width(count)) - kSpareBits);
  sort_by_digits(items, spare, low_bit, bits, rank);
  const auto tied = [=](const T& a, const T& b) { return (rank(a) ^ rank(b)) >> low_bit == 0; };
  T* const begin = items.begin();
  T* const end = items.end();
  for (T* next = std::is_sorted_until(begin, end, before); next != end;
       next = std::is_sorted_until(next - 1, end, before)) {
    T* first = next - 1;
    while (first != begin && tied(first[-1], *first)) --first;
    while (next != end && tied(*first, *next)) ++next;
    next - first == 2 ? std::swap(first[0], first[1]) : std::sort(first, next, before);
  }
}

}  // namespace townsfolk::aoi
