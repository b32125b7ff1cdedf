#pragma once

#include <cstdint>
#include <span>

#include "aoi/buffer.h"
#include "aoi/keys.h"

namespace townsfolk::aoi {

// An entity and a sentinel that changed places, in their new order.
struct Crossing {
  Node left;
  Node right;
};

// Restores the order of a nearly sorted list by swapping inverted neighbours, a vector at a time.
struct OddEvenSort {
  // The lanes of the vector at `offset` where a crossing begins.
  struct Marks {
    std::uint32_t offset;
    std::uint32_t lanes;
  };

  // Sorts `nodes` by `table`, leaving their keys in `keys` and each crossing in `crossings`.
  // Returns false, with the nodes part sorted, if that takes more swaps than sorting afresh is
  // worth. A whole vector past the last node is read and written back unchanged.
  bool run(std::span<Node> nodes, const Key* table);

  std::size_t memory_bytes() const {
    return total_heap_bytes(keys, crossings, offsets, next_offsets, marks);
  }

  Buffer<Key> keys;
  Buffer<Crossing> crossings;
  // Where the vectors of this pass and the next begin.
  Buffer<std::uint32_t> offsets;
  Buffer<std::uint32_t> next_offsets;
  Buffer<Marks> marks;
};

}  // namespace townsfolk::aoi
