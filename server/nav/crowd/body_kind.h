#pragma once

#include <cstddef>
#include <cstdint>

#include "server/nav/level/level.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

inline constexpr float kBodyRadiusMinM = 0.1F;
inline constexpr float kBodyRadiusMaxM = 1;
inline constexpr std::size_t kGatesMax = 64;
inline constexpr std::size_t kBodyKindsMax = 64;

// One bit for each gate.
using GateSet = std::uint64_t;

constexpr GateSet gate_bit(std::size_t gate) { return GateSet{1} << gate; }

// Bodies of one kind may walk on the same ground.
struct BodyKind {
  // The router of the level as it was baked for `radius_m`. Null stands for the usual one.
  const Router* router = nullptr;
  float radius_m = kBodyRadiusM;
  // The gates that do not admit these bodies while they are shut.
  GateSet stopped_by = 0;

  bool operator==(const BodyKind&) const = default;
};

}  // namespace townsfolk::nav
