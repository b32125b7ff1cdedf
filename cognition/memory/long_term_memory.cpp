#include "cognition/memory/long_term_memory.h"

#include <algorithm>
#include <utility>

#include "cognition/memory/slow_growth.h"

namespace townsfolk::memory {
namespace {

std::size_t cells_for(std::size_t bytes, const StoreRules& rules) {
  return std::max<std::size_t>(
      1, (std::min(bytes, kContentBytesMax) + rules.cell_bytes - 1) / rules.cell_bytes);
}

}  // namespace

// A binary search without branches. The mispredicted branches of std::lower_bound make that one
// twice as slow here.
const MemoryCell* LongTermMemory::find(Topic topic) const {
  if (by_topic_.empty()) return nullptr;
  const std::uint64_t key = topic.key();
  std::size_t at = 0;
  for (std::size_t left = by_topic_.size(); left > 1; left -= left / 2) {
    const std::size_t middle = at + left / 2;
    at = by_topic_[middle] >> kLeafBits <= key ? middle : at;
  }
  return by_topic_[at] >> kLeafBits == key ? &cells_[by_topic_[at] & 0xffff] : nullptr;
}

Content LongTermMemory::content(const MemoryCell& cell) const {
  Content whole;
  for (Forest::Node leaf = leaf_of(cell); leaf != Forest::kNone; leaf = cells_[leaf].rest) {
    std::copy_n(cells_[leaf].bytes.begin(), cells_[leaf].size, whole.bytes.begin() + whole.size);
    whole.size += cells_[leaf].size;
  }
  return whole;
}

void LongTermMemory::make_room(std::size_t cells, Forest::Node spared, double now_s,
                               const StoreRules& rules) {
  while (cells_used_ + cells > rules.cells_max) {
    const Forest::Node weakest = std::ranges::min(by_id_, {}, [&](Forest::Node leaf) {
      return leaf == spared ? 2 : rules.forgetting.strength(cells_[leaf].trace, now_s);
    });
    remove(cells_[weakest]);
  }
}

Forest::Node LongTermMemory::take_cell(std::uint32_t id, Topic topic, double now_s,
                                       Addresses& addresses, const StoreRules& rules) {
  Forest::Node leaf = free_cell_;
  if (leaf == Forest::kNone) {
    leaf = static_cast<Forest::Node>(cells_.size());
    with_room(cells_).emplace_back();
  } else {
    free_cell_ = cells_[leaf].rest;
  }
  cells_[leaf] = {.id = id,
                  .subject_id = topic.subject.id,
                  .created_s = static_cast<float>(now_s),
                  .subject_sort = topic.subject.sort,
                  .kind = topic.kind};
  if (addresses.empty() || !forest_.restore_leaf(leaf, topic.kind, addresses.front()))
    forest_.add_leaf(leaf, topic.kind, rules.capacities);
  if (!addresses.empty()) addresses = addresses.subspan(1);
  ++cells_used_;
  return leaf;
}

void LongTermMemory::free_cells(Forest::Node first) {
  for (Forest::Node leaf = first; leaf != Forest::kNone; --cells_used_) {
    forest_.remove_leaf(leaf);
    const Forest::Node next = cells_[leaf].rest;
    cells_[leaf] = {.rest = std::exchange(free_cell_, leaf)};
    leaf = next;
  }
}

void LongTermMemory::fill(Forest::Node head, std::span<const std::byte> content,
                          Addresses addresses, double now_s, const StoreRules& rules) {
  content = content.first(std::min(content.size(), kContentBytesMax));
  for (Forest::Node leaf = head;; leaf = cells_[leaf].rest) {
    const std::size_t size = std::min<std::size_t>(content.size(), rules.cell_bytes);
    cells_[leaf].size = size;
    cells_[leaf].bytes = {};
    std::ranges::copy(content.first(size), cells_[leaf].bytes.begin());
    content = content.subspan(size);
    if (content.empty()) return;
    const Forest::Node spill =
        take_cell(cells_[head].id, cells_[head].topic(), now_s, addresses, rules);
    cells_[spill].is_spill = true;
    cells_[leaf].rest = spill;
  }
}

void LongTermMemory::set_trace(MemoryCell& cell, Trace trace, const StoreRules& rules) {
  cell.trace = trace;
  cell.lifetime_s = rules.forgetting.lifetime(trace);
  next_forgetting_s_ = std::min(next_forgetting_s_, cell.forgotten_at_s());
}

const MemoryCell* LongTermMemory::restore(const MemoryCell& saved,
                                          std::span<const std::byte> content, Addresses addresses,
                                          double now_s, const StoreRules& rules) {
  const Topic topic = saved.topic();
  const std::size_t needed = cells_for(content.size(), rules);
  if (needed > rules.cells_max) return nullptr;
  if (const MemoryCell* old = find(topic)) remove(*old);
  make_room(needed, Forest::kNone, now_s, rules);
  const Forest::Node head = take_cell(saved.id, topic, saved.created_s, addresses, rules);
  fill(head, content, addresses, saved.created_s, rules);
  set_trace(cells_[head], saved.trace, rules);
  cells_[head].recalls = saved.recalls;
  last_id_ = std::max(last_id_, saved.id);

  const std::uint64_t entry = topic.key() << kLeafBits | head;
  with_room(by_topic_);
  with_room(by_kind_);
  by_topic_.insert(std::ranges::lower_bound(by_topic_, entry), entry);
  with_room(by_id_).push_back(head);
  const std::size_t next_kind = static_cast<std::size_t>(topic.kind) + 1;
  by_kind_.insert(by_kind_.begin() + kind_starts_[next_kind], head);
  for (std::uint16_t& start : std::span(kind_starts_).subspan(next_kind)) ++start;
  return &cells_[head];
}

const MemoryCell* LongTermMemory::store(Topic topic, std::span<const std::byte> content,
                                        Trace trace, double now_s, const StoreRules& rules) {
  return restore({.trace = trace,
                  .id = last_id_ + 1,
                  .subject_id = topic.subject.id,
                  .created_s = static_cast<float>(now_s),
                  .subject_sort = topic.subject.sort,
                  .kind = topic.kind},
                 content, {}, now_s, rules);
}

void LongTermMemory::begin_restore(std::size_t count, std::uint32_t last_id,
                                   std::uint32_t last_branch_id) {
  last_id_ = last_id;
  cells_.reserve(count);
  by_topic_.reserve(count);
  by_id_.reserve(count);
  by_kind_.reserve(count);
  forest_.begin_restore(count, last_branch_id);
}

bool LongTermMemory::rewrite(const MemoryCell& cell, std::span<const std::byte> content,
                             double now_s, const StoreRules& rules) {
  const std::size_t needed = cells_for(content.size(), rules);
  if (needed > rules.cells_max) return false;
  const Forest::Node head = leaf_of(cell);
  free_cells(std::exchange(cells_[head].rest, Forest::kNone));
  make_room(needed - 1, head, now_s, rules);
  fill(head, content, {}, now_s, rules);
  return true;
}

void LongTermMemory::recall(const MemoryCell& cell, double now_s, const StoreRules& rules) {
  MemoryCell& own = cells_[leaf_of(cell)];
  set_trace(own, rules.forgetting.recalled(own.trace, own.recalls, now_s), rules);
  if (own.recalls < UINT16_MAX) ++own.recalls;
}

void LongTermMemory::remove(const MemoryCell& cell) {
  const Forest::Node head = leaf_of(cell);
  const auto id_of = [&](Forest::Node leaf) { return cells_[leaf].id; };
  const auto kind = static_cast<std::size_t>(cell.kind);
  by_topic_.erase(std::ranges::lower_bound(by_topic_, cell.topic().key() << kLeafBits));
  by_id_.erase(std::ranges::lower_bound(by_id_, cell.id, {}, id_of));
  by_kind_.erase(std::ranges::lower_bound(by_kind_.begin() + kind_starts_[kind],
                                          by_kind_.begin() + kind_starts_[kind + 1], cell.id, {},
                                          id_of));
  for (std::uint16_t& start : std::span(kind_starts_).subspan(kind + 1)) --start;
  free_cells(head);
}

void LongTermMemory::forget_faded(double now_s, std::vector<Topic>& forgotten) {
  if (now_s < next_forgetting_s_) return;
  next_forgetting_s_ = std::numeric_limits<double>::infinity();
  for (std::size_t i = by_id_.size(); i-- > 0;) {
    const MemoryCell& cell = cells_[by_id_[i]];
    if (cell.forgotten_at_s() > now_s) {
      next_forgetting_s_ = std::min(next_forgetting_s_, cell.forgotten_at_s());
    } else {
      forgotten.push_back(cell.topic());
      remove(cell);
    }
  }
}

std::size_t LongTermMemory::heap_bytes() const {
  return cells_.capacity() * sizeof(MemoryCell) + by_topic_.capacity() * sizeof(std::uint64_t) +
         (by_id_.capacity() + by_kind_.capacity()) * sizeof(Forest::Node) + forest_.heap_bytes();
}

}  // namespace townsfolk::memory
