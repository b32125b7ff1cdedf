#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace townsfolk::aoi {

// A member of a list. An entity's node is its index, and a sentinel's is negative. So one table
// gives the key of either, and the sign of `a ^ b` tells whether a swap is a crossing.
using Node = std::int32_t;

constexpr Node low_sentinel(std::uint32_t observer) { return -2 - 2 * static_cast<Node>(observer); }
constexpr Node high_sentinel(std::uint32_t observer) { return low_sentinel(observer) + 1; }
constexpr std::uint32_t observer_of(Node sentinel) { return ~sentinel >> 1; }
constexpr bool is_low_sentinel(Node node) { return node < 0 && (node & 1) == 0; }

// A coordinate in 1/256 m, times four, plus the kind of node. At one coordinate low sentinels sort
// before entities and high ones after, which makes ranges inclusive.
using Key = std::int32_t;

inline constexpr float kUnitsPerM = 256;
inline constexpr int kKindBits = 2;
inline constexpr Key kKeysPerM = 256 << kKindBits;
inline constexpr Key kEntityKind = 1;
// The key of a node that is in no list. It is inside no range, and far from every real key.
inline constexpr Key kAbsent = 1 << 30;

inline Key to_key_length(float metres) {
  return static_cast<Key>(std::lrint(metres * kUnitsPerM)) * (1 << kKindBits);
}

// Whether 0 <= offset < width, in one comparison.
constexpr bool within_width(Key offset, Key width) {
  return static_cast<std::uint32_t>(offset) < static_cast<std::uint32_t>(width);
}

enum Axis : int { kX, kZ };
inline constexpr std::array<Axis, 2> kAxes = {kX, kZ};
constexpr Axis across(Axis axis) { return axis == kX ? kZ : kX; }

inline constexpr int kBandShift = 15;
inline constexpr Key kBandWidth = 1 << kBandShift;  // 32 m

// The key of the bounds' low edge. It leaves room for the widest view, so keys are never negative.
inline constexpr Key kFirstKey = 160 * kBandWidth;

// The stride is the longest move that slides along the lists. A longer move is a jump.
inline constexpr Key kEntityStride = kKeysPerM / 2;
inline constexpr int kObserverStrideShift = 5;
constexpr Key observer_stride(Key width) {
  return std::max(kEntityStride, width >> kObserverStrideShift);
}

// An observer has sentinels in every band within this distance of its square. So whatever can slide
// into the square in one step already shares a list with them.
constexpr Key observer_padding(Key width) { return observer_stride(width) + kEntityStride; }

}  // namespace townsfolk::aoi
