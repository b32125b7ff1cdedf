#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "aoi/buffer.h"

namespace townsfolk::aoi {

inline constexpr int kMaxDigitBits = 12;

// A stable sort by the two digits of `rank(item)` from bit `shift` up. One pass counts both.
template <typename T, typename Rank>
void sort_by_two_digits(std::span<T> items, T* spare, int shift, int digit_bits, Rank rank) {
  const std::uint32_t buckets = 1U << digit_bits;
  const auto low_digit = [=](const T& item) { return (rank(item) >> shift) & (buckets - 1); };
  const auto high_digit = [=](const T& item) {
    return (rank(item) >> (shift + digit_bits)) & (buckets - 1);
  };
  std::array<std::uint32_t, 2 << kMaxDigitBits> starts;
  std::uint32_t* const low = starts.data();
  std::uint32_t* const high = low + buckets;
  std::fill_n(low, 2 * buckets, 0);
  for (const T item : items) {
    ++low[low_digit(item)];
    ++high[high_digit(item)];
  }
  std::exclusive_scan(low, low + buckets, low, 0U);
  std::exclusive_scan(high, high + buckets, high, 0U);
  for (const T item : items) spare[low[low_digit(item)]++] = item;
  for (const T item : std::span(spare, items.size())) items[high[high_digit(item)]++] = item;
}

// Sorts by `rank(item)`, which has at most `bits` bits. Radix passes sort by enough of the top bits
// to leave few items tied, and a comparison sort orders those.
template <typename T, typename Rank>
void radix_sort(Buffer<T>& items, Buffer<T>& spare, int bits, Rank rank) {
  constexpr std::size_t kFewItems = 64;
  constexpr int kSpareBits = 6;
  const auto before = [rank](const T& a, const T& b) { return rank(a) < rank(b); };
  const std::size_t count = items.size();
  spare.end_at(spare.restart(count) + count);
  if (count <= kFewItems) return std::sort(items.begin(), items.end(), before);

  const int low_bit = std::max<int>(0, bits - static_cast<int>(std::bit_width(count)) - kSpareBits);
  const int digits = 2 * (1 + (bits - low_bit - 1) / (2 * kMaxDigitBits));
  const int digit_bits = (bits - low_bit + digits - 1) / digits;
  for (int shift = low_bit; shift < bits; shift += 2 * digit_bits) {
    sort_by_two_digits(std::span(items.begin(), count), spare.begin(), shift, digit_bits, rank);
  }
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
