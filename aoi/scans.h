#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/keys.h"
#include "aoi/types.h"

// Vectorised loops over whole arrays.
namespace townsfolk::aoi {

// Consecutive entities or observers as the caller gives them. Entities have no ranges.
struct Placements {
  std::uint32_t first;
  std::size_t count;
  const float* x;
  const float* z;
  const float* range_m;
};

// Writes keys one whole vector at a time, and stops before a vector with an invalid value. Returns
// how many placements it wrote.
std::size_t write_keys(const Placements& placements, const Bounds& bounds,
                       const std::array<Key, 2>& entity_origin, const Keys& keys);

// Bit masks for one block. Bit i is the block's entity i, or the observer whose low sentinel is its
// node 2i.
struct BlockChanges {
  std::uint64_t moved;
  // The nodes that may have to join or leave a list: they were added or removed, jumped, or changed
  // bands.
  std::uint64_t displaced;
};

void compare_blocks(const KeyTable& table, std::span<const Node> blocks, BlockChanges* changes);

// Replaces the contents of `lows` with the low sentinels among `nodes`.
void collect_low_sentinels(std::span<const Node> nodes, Buffer<Node>& lows);

}  // namespace townsfolk::aoi
