#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <vector>

#include "aoi/prefetch.h"
#include "base/aligned_allocator.h"
#include "base/slot.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

// Which tree each NPC runs, and the bytes of its state. The NPCs of a group lie side by side, each
// with room for the largest tree of the group's schedule and of any show. Any other tree that does
// not fit has an allocation of its own.
class TreeStates {
 public:
  TreeStates(const world::World& world, std::uint32_t slots);

  bool has_tree(Slot npc) const { return trees_[npc] != kNoTree; }
  behaviour::TreeId tree(Slot npc) const { return trees_[npc]; }
  void prefetch_tree(Slot npc) const { aoi::prefetch(&trees_[npc]); }
  // The NPC must have a tree.
  const std::byte* state(Slot npc) const;
  std::byte* state(Slot npc) { return const_cast<std::byte*>(std::as_const(*this).state(npc)); }

  // Gives the bytes, which the caller must fill.
  std::byte* add(Slot npc, behaviour::TreeId tree);
  void remove(Slot npc);

 private:
  static constexpr behaviour::TreeId kNoTree = UINT16_MAX;

  struct GroupRange {
    std::size_t offset;
    std::size_t stride;
  };

  // Gives null where the tree does not fit.
  const std::byte* packed_state(Slot npc) const;

  const world::World* world_;
  base::AlignedVector<behaviour::TreeId> trees_;
  std::vector<GroupRange> ranges_;
  base::AlignedVector<std::byte> packed_;
  absl::flat_hash_map<Slot, std::vector<std::byte>> separate_;
};

}  // namespace townsfolk::sim
