#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/lists.h"
#include "aoi/odd_even.h"
#include "aoi/plan.h"
#include "aoi/record.h"

namespace townsfolk::aoi {

// Removes and inserts the nodes of a list after its slide. It also records the views that jumping
// entities leave and enter.
class Editor {
 public:
  // Finds each edit's index in the list; call it before the methods below. `keys` holds the nodes'
  // keys if the slide gathered them all, and is null otherwise.
  void locate(std::span<const Edit> edits, std::span<const Node> nodes, SplitKeys keys,
              const Key* table);
  // Records the enters and leaves of jumping entities. Call it only for a list along x.
  void record_jumps(const KeyTable& table, std::span<const Node> nodes, Key widest_view,
                    Buffer<Record>& records);
  void apply(List& list);

  std::size_t memory_bytes() const {
    return total_heap_bytes(places_, jumps_, lows_, squares_[0], squares_[1], tail_, leaving_);
  }

 private:
  struct Square {
    Key x;
    Key z;
    Key width;
    std::uint32_t observer;
  };

  void collect_squares(const KeyTable& table, std::span<const Node> nodes);
  void record_squares(std::span<const Edit* const> jumps, Key widest_view,
                      Buffer<Record>& records) const;

  std::span<const Edit> edits_;
  // For each edit, the index of the first node whose key is not below its own.
  Buffer<std::uint32_t> places_;
  Buffer<const Edit*> jumps_;
  Buffer<Node> lows_;
  // The same views at the last step and now, both sorted by their present low edges.
  std::array<Buffer<Square>, 2> squares_;
  Buffer<Node> tail_;
  Buffer<Node> leaving_;
};

}  // namespace townsfolk::aoi
