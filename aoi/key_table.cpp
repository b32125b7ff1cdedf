#include "aoi/key_table.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "aoi/buffer.h"

namespace townsfolk::aoi {
namespace {

// The tables are most of an entity's memory, so they grow by a quarter and not by doubling.
std::uint32_t grown_capacity(std::uint32_t capacity, std::uint32_t needed, std::uint32_t limit) {
  if (needed <= capacity) return capacity;
  constexpr std::uint32_t kBlock = KeyTable::kBlockNodes;
  return std::min(limit,
                  (std::max(needed, capacity + capacity / 4) + kBlock - 1) / kBlock * kBlock);
}

}  // namespace

void KeyTable::reserve(std::uint32_t entities, std::uint32_t observers) {
  if (entities <= entity_capacity_ && observers <= observer_capacity_) return;
  const std::size_t old_sentinels = 2 * observer_capacity_;
  const std::size_t old_entities = entity_capacity_;
  entity_capacity_ = grown_capacity(entity_capacity_, entities, kMaxEntities);
  observer_capacity_ = grown_capacity(observer_capacity_, observers, kMaxObservers);
  const std::size_t sentinels = 2 * observer_capacity_;
  const std::size_t nodes = sentinels + entity_capacity_;

  base::AlignedVector<Key> storage(4 * nodes, kAbsent);
  Key* next = storage.data();
  for (Key** keys : {&now_.axes[kX], &now_.axes[kZ], &was_.axes[kX], &was_.axes[kZ]}) {
    std::copy(*keys - old_sentinels, *keys + old_entities, next + (sentinels - old_sentinels));
    *keys = next + sentinels;
    next += nodes;
  }
  key_storage_ = std::move(storage);

  block_storage_.insert(block_storage_.begin(), (sentinels - old_sentinels) / kBlockNodes,
                        BlockState::kClean);
  block_storage_.resize(nodes / kBlockNodes, BlockState::kClean);
  block_states_ = block_storage_.data() + sentinels / kBlockNodes;
}

void KeyTable::touch(Node first, Node last) {
  std::fill(block_states_ + (first >> kBlockShift), block_states_ + (last >> kBlockShift) + 1,
            BlockState::kTouched);
}

bool KeyTable::any_observer_touched() const {
  const BlockState* entities = block_states_;
  return std::find(block_storage_.data(), entities, BlockState::kTouched) != entities;
}

void KeyTable::take_touched_blocks(std::vector<Node>& blocks) {
  blocks.clear();
  BlockState* const end = block_storage_.data() + block_storage_.size();
  for (BlockState* state = block_storage_.data(); state != end; ++state) {
    if (*state == BlockState::kClean) {
      void* next = std::memchr(state, static_cast<int>(BlockState::kTouched), end - state);
      if (next == nullptr) return;
      state = static_cast<BlockState*>(next);
    }
    *state = BlockState::kClean;
    blocks.push_back(static_cast<Node>(state - block_states_) * kBlockNodes);
  }
}

void KeyTable::commit(const std::vector<Node>& blocks) {
  for (const Axis axis : kAxes) {
    for (const Node block : blocks) {
      std::memcpy(was_[axis] + block, now_[axis] + block, kBlockNodes * sizeof(Key));
    }
  }
}

std::size_t KeyTable::memory_bytes() const {
  return base::AlignedAllocator<Key>::allocated_bytes(key_storage_.size()) +
         heap_bytes(block_storage_);
}

}  // namespace townsfolk::aoi
