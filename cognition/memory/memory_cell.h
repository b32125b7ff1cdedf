#pragma once

#include <cstdint>

#include "cognition/memory/forgetting.h"
#include "cognition/memory/topic.h"

namespace townsfolk::memory {

// The ids of the branches above a memory in the forest. An id of 0 means that there is no such
// branch.
struct Address {
  std::uint32_t base_id = 0;
  std::uint32_t package_id = 0;

  bool operator==(const Address&) const = default;
};

// One long-term memory. Most of a large town's heap is these, so each field is as small as it can
// be.
struct MemoryCell {
  Topic topic() const { return {{subject_sort, subject_id}, kind}; }
  Trace trace() const { return {double{created_s} + recalled_after_s, strength, rate}; }
  // Set `created_s` first.
  void set_trace(const Trace& trace) {
    recalled_after_s = static_cast<float>(trace.recalled_at - created_s);
    strength = trace.strength;
    rate = trace.rate;
  }

  std::uint32_t subject_id = 0;
  std::uint8_t subject_sort : 4 = 0;
  Kind kind : 4 = Kind::kEntity;
  // The length of the content.
  std::uint8_t size = 0;
  std::uint16_t recalls = 0;
  // Each NPC numbers its memories from 1.
  std::uint32_t id = 0;
  float created_s = 0;
  // The time from `created_s` to the last recall. It stays exact enough in a town of any age.
  float recalled_after_s = 0;
  float strength = 1;
  float rate = 0;
  Address address;
  // The content if it fits here, and otherwise where LongTermMemory keeps it.
  std::uint32_t content = 0;
};
static_assert(sizeof(MemoryCell) == 40);

}  // namespace townsfolk::memory
