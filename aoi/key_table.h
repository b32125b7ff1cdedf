#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "aoi/keys.h"
#include "aoi/types.h"
#include "base/aligned_allocator.h"

namespace townsfolk::aoi {

// Every node's keys at one time, indexed by axis and then by node.
struct Keys {
  std::array<Key*, 2> axes{};

  Key* operator[](Axis axis) const { return axes[axis]; }
  bool present(Node node) const { return axes[kX][node] != kAbsent; }

  Key width(Node low) const { return axes[kX][low + 1] - axes[kX][low]; }

  // Whether the entity lies between the observer's sentinels on one axis.
  bool spans(Axis axis, Node low, Node entity, Key margin = 0) const {
    const Key* keys = axes[axis];
    return within_width(keys[entity] - keys[low] + margin, keys[low + 1] - keys[low] + 2 * margin);
  }
  // Whether the entity is in the observer's view. An absent observer has no width, so without a
  // margin it holds nothing.
  bool holds(Node low, Node entity, Key margin = 0) const {
    return (static_cast<int>(spans(kX, low, entity, margin)) &
            static_cast<int>(spans(kZ, low, entity, margin))) != 0;
  }
};

// Where every node was at the last step and where it is now, and which blocks of nodes may differ.
class KeyTable {
 public:
  static constexpr int kBlockShift = 6;
  static constexpr Node kBlockNodes = 1 << kBlockShift;

  KeyTable() = default;
  KeyTable(KeyTable&&) = default;
  KeyTable& operator=(KeyTable&&) = default;

  const Keys& was() const { return was_; }
  const Keys& now() const { return now_; }
  std::uint32_t entity_capacity() const { return entity_capacity_; }
  std::uint32_t observer_capacity() const { return observer_capacity_; }
  void reserve(std::uint32_t entities, std::uint32_t observers);

  void set(Node node, Key x, Key z) {
    now_[kX][node] = x;
    now_[kZ][node] = z;
    block_states_[node >> kBlockShift] = BlockState::kTouched;
  }
  // Marks nodes as changed, for callers that write keys directly. `last` is included.
  void touch(Node first, Node last);
  bool any_observer_touched() const;
  // Fills `blocks` with the first node of each block that was set since the last call, in order.
  void take_touched_blocks(std::vector<Node>& blocks);
  // Copies these blocks' keys from now() to was().
  void commit(const std::vector<Node>& blocks);

  std::size_t memory_bytes() const;

 private:
  enum class BlockState : std::uint8_t { kClean, kTouched };

  Keys was_;
  Keys now_;
  BlockState* block_states_ = nullptr;
  std::uint32_t entity_capacity_ = 0;
  std::uint32_t observer_capacity_ = 0;
  // The memory that `was_` and `now_` point into.
  base::AlignedVector<Key> key_storage_;
  // The memory that `block_states_` points into.
  std::vector<BlockState> block_storage_;
};

}  // namespace townsfolk::aoi
