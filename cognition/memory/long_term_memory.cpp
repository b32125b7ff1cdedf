#include "cognition/memory/long_term_memory.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

namespace townsfolk::memory {
namespace {

constexpr std::size_t kShortContentBytes = sizeof(MemoryCell::content);

std::size_t cells_for(std::size_t bytes, const StoreRules& rules) {
  return std::max<std::size_t>(
      1, (std::min(bytes, kContentBytesMax) + rules.cell_bytes - 1) / rules.cell_bytes);
}

std::uint8_t bit_of(Kind kind) { return 1U << static_cast<unsigned>(kind); }

// Gives cell.topic().key() in one load: a cell's first five bytes are that number.
std::uint64_t key_of(const MemoryCell& cell) {
  static_assert(std::endian::native == std::endian::little && offsetof(MemoryCell, size) == 5);
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, &cell, sizeof bytes);
  return bytes & 0xFF'FFFF'FFFF;
}

// A vector that doubled would leave a quarter of every mind unused.
template <typename Item>
void reserve_more(std::vector<Item>& items, std::size_t count) {
  if (items.size() + count > items.capacity())
    items.reserve(items.size() + std::max({count, std::size_t{2}, items.size() / 16}));
}

}  // namespace

// A binary search without branches. The mispredicted branches of std::lower_bound make that one
// twice as slow here.
std::size_t LongTermMemory::first_from(std::uint64_t key) const {
  if (cells_.empty()) return 0;
  const MemoryCell* at = cells_.data();
  for (std::size_t left = cells_.size(); left > 1; left -= left / 2) {
    const MemoryCell* middle = at + left / 2;
    at = key_of(*middle) < key ? middle : at;
  }
  return at - cells_.data() + (key_of(*at) < key ? 1 : 0);
}

const MemoryCell* LongTermMemory::find(Topic topic) const {
  if ((kinds_ & bit_of(topic.kind)) == 0) return nullptr;
  const std::size_t at = first_from(topic.key());
  return at < cells_.size() && key_of(cells_[at]) == topic.key() ? &cells_[at] : nullptr;
}

std::span<const MemoryCell> LongTermMemory::of_kind(Kind kind) const {
  if ((kinds_ & bit_of(kind)) == 0) return {};
  const auto next = static_cast<Kind>(static_cast<int>(kind) + 1);
  return all().first(first_from(Topic{{}, next}.key())).subspan(first_from(Topic{{}, kind}.key()));
}

Content LongTermMemory::content(const MemoryCell& cell) const {
  Content copy{.size = cell.size};
  const void* bytes = &cell.content;
  if (cell.size > kShortContentBytes) bytes = &long_contents_[cell.content];
  std::memcpy(copy.bytes.data(), bytes, cell.size);
  return copy;
}

void LongTermMemory::put_content(MemoryCell& cell, std::span<const std::byte> content,
                                 const StoreRules& rules) {
  content = content.first(std::min(content.size(), kContentBytesMax));
  cell.size = content.size();
  cells_used_ += cells_for(cell.size, rules);
  cell.content = cell.size > kShortContentBytes ? long_contents_.size() : 0;
  if (cell.size <= kShortContentBytes) {
    std::ranges::copy(content, reinterpret_cast<std::byte*>(&cell.content));
    return;
  }
  reserve_more(long_contents_, content.size());
  long_contents_.insert(long_contents_.end(), content.begin(), content.end());
}

void LongTermMemory::drop_content(MemoryCell& cell, const StoreRules& rules) {
  const std::size_t size = std::exchange(cell.size, 0);
  cells_used_ -= cells_for(size, rules);
  if (size <= kShortContentBytes) return;
  const auto first = long_contents_.begin() + cell.content;
  long_contents_.erase(first, first + static_cast<std::ptrdiff_t>(size));
  for (MemoryCell& other : cells_) {
    if (other.size > kShortContentBytes && other.content > cell.content) other.content -= size;
  }
}

const MemoryCell* LongTermMemory::weakest(std::span<const MemoryCell> cells, double now_s,
                                          const StoreRules& rules, std::uint32_t spared_id) {
  const MemoryCell* found = nullptr;
  std::pair<float, std::uint32_t> least;
  for (const MemoryCell& cell : cells) {
    const std::pair rank(rules.forgetting.strength(cell.trace(), now_s), cell.id);
    if (cell.id == spared_id || (found != nullptr && rank >= least)) continue;
    found = &cell;
    least = rank;
  }
  return found;
}

void LongTermMemory::make_room(std::size_t cells, std::uint32_t spared_id, double now_s,
                               const StoreRules& rules) {
  while (cells_used_ + cells > rules.cells_max) {
    const MemoryCell* victim = weakest(cells_, now_s, rules, spared_id);
    if (victim == nullptr) return;
    remove(*victim, rules);
  }
}

bool LongTermMemory::clear_room(Topic topic, std::size_t bytes, double now_s,
                                const StoreRules& rules) {
  if (cells_for(bytes, rules) > rules.cells_max) return false;
  if (const MemoryCell* old = find(topic)) remove(*old, rules);
  make_room(cells_for(bytes, rules), 0, now_s, rules);
  return true;
}

void LongTermMemory::expect_forgetting(const MemoryCell& cell, const StoreRules& rules) {
  next_forgetting_s_ = std::min(next_forgetting_s_, rules.forgetting.forgotten_at(cell.trace()));
}

const MemoryCell* LongTermMemory::insert(const MemoryCell& cell, std::span<const std::byte> content,
                                         const StoreRules& rules) {
  reserve_more(cells_, 1);
  const auto at = static_cast<std::ptrdiff_t>(first_from(cell.topic().key()));
  MemoryCell& inserted = *cells_.insert(cells_.begin() + at, cell);
  kinds_ |= bit_of(cell.kind);
  put_content(inserted, content, rules);
  expect_forgetting(inserted, rules);
  return &inserted;
}

const MemoryCell* LongTermMemory::store(Topic topic, std::span<const std::byte> content,
                                        Trace trace, double now_s, const StoreRules& rules) {
  if (!clear_room(topic, content.size(), now_s, rules)) return nullptr;
  MemoryCell cell{.subject_id = topic.subject.id,
                  .subject_sort = topic.subject.sort,
                  .kind = topic.kind,
                  .id = ++last_id_,
                  .created_s = static_cast<float>(now_s),
                  .address = place_leaf(cells_, topic.kind, rules.capacities, last_branch_id_)};
  cell.set_trace(trace);
  return insert(cell, content, rules);
}

void LongTermMemory::begin_restore(std::size_t count, std::uint32_t last_id,
                                   std::uint32_t last_branch_id) {
  cells_.reserve(count);
  last_id_ = last_id;
  last_branch_id_ = last_branch_id;
}

void LongTermMemory::restore(const MemoryCell& saved, std::span<const std::byte> content,
                             double now_s, const StoreRules& rules) {
  if (!clear_room(saved.topic(), content.size(), now_s, rules)) return;
  last_id_ = std::max(last_id_, saved.id);
  insert(saved, content, rules);
}

bool LongTermMemory::rewrite(const MemoryCell& cell, std::span<const std::byte> content,
                             double now_s, const StoreRules& rules) {
  const std::size_t needed = cells_for(content.size(), rules);
  if (needed > rules.cells_max) return false;
  const Topic topic = cell.topic();
  drop_content(own(cell), rules);
  make_room(needed, cell.id, now_s, rules);
  put_content(cells_[first_from(topic.key())], content, rules);
  return true;
}

void LongTermMemory::recall(const MemoryCell& cell, double now_s, const StoreRules& rules) {
  own(cell).set_trace(rules.forgetting.recalled(cell.trace(), cell.recalls, now_s));
  if (cell.recalls < UINT16_MAX) ++own(cell).recalls;
  expect_forgetting(cell, rules);
}

void LongTermMemory::remove(const MemoryCell& cell, const StoreRules& rules) {
  const MemoryCell removed = cell;
  drop_content(own(cell), rules);
  cells_.erase(cells_.begin() + (&cell - cells_.data()));
  collapse_branches(cells_, removed.address);
  if (of_kind(removed.kind).empty()) kinds_ &= ~bit_of(removed.kind);
}

void LongTermMemory::forget_faded(double now_s, const StoreRules& rules,
                                  std::vector<Topic>& forgotten) {
  if (now_s < next_forgetting_s_) return;
  next_forgetting_s_ = std::numeric_limits<double>::infinity();
  for (std::size_t i = cells_.size(); i-- > 0;) {
    const double forgotten_at_s = rules.forgetting.forgotten_at(cells_[i].trace());
    if (forgotten_at_s > now_s) {
      next_forgetting_s_ = std::min(next_forgetting_s_, forgotten_at_s);
    } else {
      forgotten.push_back(cells_[i].topic());
      remove(cells_[i], rules);
    }
  }
}

}  // namespace townsfolk::memory
