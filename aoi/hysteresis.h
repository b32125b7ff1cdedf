#pragma once

#include <cstdint>
#include <span>

#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/node_set.h"
#include "aoi/record.h"

namespace townsfolk::aoi {

// Delays the leave of an entity in the margin around a view until it is past the margin. If the
// entity comes back inside first, both the leave and the enter are dropped.
class Hysteresis {
 public:
  explicit Hysteresis(Key margin) : margin_(margin) {}

  // Applies the margin to `changes`, which are the sorted net changes of the views without margins.
  void apply(const Keys& now, const NodeSet& removed, Buffer<Record>& changes,
             Buffer<Record>& spare);
  // Appends the entities that are in one view's margin and have not yet left it.
  void collect(std::uint32_t observer, Buffer<Node>& entities) const;

  std::size_t memory_bytes() const { return total_heap_bytes(lingering_, next_lingering_); }

 private:
  Key margin_;
  // The delayed leaves, sorted.
  Buffer<Record> lingering_;
  Buffer<Record> next_lingering_;
};

}  // namespace townsfolk::aoi
