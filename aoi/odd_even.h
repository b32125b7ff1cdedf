#pragma once

#include <cstddef>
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

// A list's keys: those at even places, then those at odd ones. Neighbours are thus in the same
// lane of two vectors, and compare with no shuffle.
struct SplitKeys {
  Key* evens = nullptr;
  std::size_t half = 0;

  Key& operator[](std::size_t place) const { return evens[place / 2 + (place & 1) * half]; }
};

// Restores the order of a nearly sorted list by swapping inverted neighbours, a vector at a time.
struct OddEvenSort {
  // Sorts `nodes` by `table`, leaving their keys in `keys` and each crossing in `crossings`.
  // Returns false, with the nodes as they were, if that takes more swaps than sorting afresh is
  // worth. Up to kListPadding nodes past the last are read and written back unchanged.
  bool run(std::span<Node> nodes, const Key* table);

  std::size_t memory_bytes() const {
    return total_heap_bytes(crossings, columns, offsets, next_offsets, marks);
  }

  SplitKeys keys;
  Buffer<Crossing> crossings;

  // The split keys, then the nodes split likewise.
  Buffer<std::int32_t> columns;
  // Where the vectors of this pass and the next begin.
  Buffer<std::uint32_t> offsets;
  Buffer<std::uint32_t> next_offsets;
  // A vector's offset in the high half, and its lanes with crossings in the low half.
  Buffer<std::uint64_t> marks;
};

}  // namespace townsfolk::aoi
