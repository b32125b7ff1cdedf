#include "aoi/key_table.h"

#include <algorithm>
#include <cstring>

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

// Regrows an array that is indexed from -below, and returns its item 0.
template <typename T>
T* regrow(std::vector<T>& storage, std::size_t old_below, std::size_t below, std::size_t above,
          T blank) {
  std::vector<T> larger(below + above, blank);
  std::ranges::copy(storage, larger.data() + (below - old_below));
  storage = std::move(larger);
  return storage.data() + below;
}

}  // namespace

void KeyTable::reserve(std::uint32_t entities, std::uint32_t observers) {
  if (entities <= entity_capacity_ && observers <= observer_capacity_) return;
  const std::size_t old_sentinels = 2 * observer_capacity_;
  entity_capacity_ = grown_capacity(entity_capacity_, entities, kMaxEntities);
  observer_capacity_ = grown_capacity(observer_capacity_, observers, kMaxObservers);
  const std::size_t sentinels = 2 * observer_capacity_;
  for (const Axis axis : kAxes) {
    was_.axes[axis] =
        regrow(was_storage_[axis], old_sentinels, sentinels, entity_capacity_, kAbsent);
    now_.axes[axis] =
        regrow(now_storage_[axis], old_sentinels, sentinels, entity_capacity_, kAbsent);
  }
  block_states_ = regrow(block_storage_, old_sentinels / kBlockNodes, sentinels / kBlockNodes,
                         entity_capacity_ / kBlockNodes, BlockState::kClean);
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
  return total_heap_bytes(was_storage_[kX], was_storage_[kZ], now_storage_[kX], now_storage_[kZ],
                          block_storage_);
}

}  // namespace townsfolk::aoi
