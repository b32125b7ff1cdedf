#pragma once

#include <span>

#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/odd_even.h"
#include "aoi/plan.h"
#include "aoi/record.h"

namespace townsfolk::aoi {

// Slides a list's nodes from their past order to their present one, and records the crossings
// that enter or leave a view.
class Slider {
 public:
  // Slides the whole list. Returns the nodes' keys, which are valid until the next call.
  SplitKeys slide(const KeyTable& table, Axis axis, std::span<Node> nodes, Buffer<Record>& records);
  // Slides only the stretches that the sweeps among `edits` pass over.
  void slide_sweeps(const KeyTable& table, Axis axis, std::span<Node> nodes,
                    std::span<const Edit> edits, Buffer<Record>& records);

  std::size_t memory_bytes() const { return sort_.memory_bytes(); }

 private:
  void full_sort(const KeyTable& table, Axis axis, std::span<Node> nodes);
  void record_crossings(const KeyTable& table, Axis axis, Buffer<Record>& records) const;

  OddEvenSort sort_;
};

}  // namespace townsfolk::aoi
