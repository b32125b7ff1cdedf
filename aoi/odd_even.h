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

// A list's keys: first those at even indices, then those at odd ones. So neighbours are in the same
// lane of two vectors, and compare without a shuffle.
struct SplitKeys {
  Key* evens = nullptr;
  std::size_t half = 0;

  Key& operator[](std::size_t place) const { return evens[place / 2 + (place & 1) * half]; }
};

// Restores the order of a nearly sorted list by swapping inverted neighbours, a vector at a time.
struct OddEvenSort {
  // Sorts `nodes` by `table`, and leaves their keys in `keys` and each crossing in `crossings`.
  // Returns false, with the nodes unchanged, if a full sort would be cheaper than the swaps. Up to
  // kListPadding nodes past the last are read and written back unchanged.
  bool run(std::span<Node> nodes, const Key* table);

  std::size_t memory_bytes() const {
    return total_heap_bytes(crossings, columns, offsets, next_offsets, marks);
  }

  SplitKeys keys;
  Buffer<Crossing> crossings;

  // The split keys, followed by the nodes split in the same way.
  Buffer<std::int32_t> columns;
  // The offsets of the vectors that this pass visits.
  Buffer<std::uint32_t> offsets;
  // The offsets of the vectors that the next pass visits.
  Buffer<std::uint32_t> next_offsets;
  // Each mark has a vector's offset in its high half, and a bit for each lane with a crossing in
  // its low half.
  Buffer<std::uint64_t> marks;
};

}  // namespace townsfolk::aoi
