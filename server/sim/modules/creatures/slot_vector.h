#pragma once

#include <cstdint>
#include <ranges>

#include "base/aligned_allocator.h"
#include "base/slot.h"

namespace townsfolk::sim::creatures {

// One item for each of the creatures' slots that has been used. It has none for the NPCs' slots,
// which come before them.
template <typename Item>
class SlotVector {
 public:
  explicit SlotVector(Slot first) : first_(first.index()) {}

  Item& operator[](Slot slot) { return items_[offset_of(slot)]; }
  const Item& operator[](Slot slot) const { return items_[offset_of(slot)]; }
  bool contains(Slot slot) const { return offset_of(slot) < items_.size(); }
  // The offset counts from the first of the creatures' slots.
  std::uint32_t offset_of(Slot slot) const { return slot.index() - first_; }
  Slot slot_at(std::uint32_t offset) const { return Slot(first_ + offset); }
  auto slots() const {
    return std::views::iota(first_, first_ + size()) |
           std::views::transform([](std::uint32_t index) { return Slot(index); });
  }

  std::uint32_t size() const { return items_.size(); }
  void resize(std::size_t count, const Item& item = {}) { items_.resize(count, item); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::uint32_t first_;
  base::AlignedVector<Item> items_;
};

}  // namespace townsfolk::sim::creatures
