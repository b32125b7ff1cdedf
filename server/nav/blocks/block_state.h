#pragma once

#include <cmath>
#include <cstddef>

#include "base/state_stream.h"
#include "server/nav/blocks/block.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {

inline constexpr std::size_t kBlocksMax = 1024;
inline constexpr float kBlockSideMaxM = 1000;

inline void serialize(Block& block, StateStream& stream) {
  constexpr float kUnitTolerance = 1e-3F;
  stream.fields(block.centre, block.axis, block.half_m);
  for (const float metres : {block.centre.x, block.centre.y, block.centre.z}) {
    stream.require(std::abs(metres) <= kLevelExtentMaxM, "a block's centre");
  }
  stream.require(std::abs(xz_length(block.axis) - 1) <= kUnitTolerance, "a block's heading");
  for (const float half_m : {block.half_m.x, block.half_m.y}) {
    stream.require(half_m >= 0 && 2 * half_m <= kBlockSideMaxM, "a block's size");
  }
}

}  // namespace townsfolk::nav
