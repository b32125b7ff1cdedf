#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "cognition/memory/forest.h"
#include "cognition/memory/forgetting.h"
#include "cognition/memory/topic.h"

namespace townsfolk::memory {

inline constexpr std::size_t kCellBytesMax = 20;
inline constexpr std::size_t kContentBytesMax = 60;
inline constexpr std::uint32_t kCellsMax = 16'000;

struct StoreRules {
  Forgetting forgetting;
  std::uint32_t cells_max = 32;
  std::uint8_t cell_bytes = kCellBytesMax;
  Forest::Capacities capacities;
};

// The unit of long-term memory. It fills one cache line.
struct MemoryCell {
  Trace trace;
  // Memories are numbered from 1, and all cells of one have the same id. 0 marks a free cell.
  std::uint32_t id = 0;
  std::uint32_t subject_id = 0;
  float created_s = 0;
  float lifetime_s = 0;
  std::uint16_t recalls = 0;
  // The cell that holds the rest of the content, or else the next free cell.
  Forest::Node rest = Forest::kNone;
  std::uint8_t subject_sort = 0;
  Kind kind = Kind::kEntity;
  // The cell only continues another cell's content, and is recalled and forgotten with that one.
  bool is_spill = false;
  std::uint8_t size = 0;
  std::array<std::byte, kCellBytesMax> bytes{};

  Topic topic() const { return {{subject_sort, subject_id}, kind}; }
  double forgotten_at_s() const { return trace.recalled_at + lifetime_s; }
};

// A memory's content, gathered from its cells.
struct Content {
  std::array<std::byte, kContentBytesMax> bytes{};
  std::size_t size = 0;

  std::span<const std::byte> span() const { return {bytes.data(), size}; }
};

// What one NPC remembers, in a forest with indexes beside it. Times are game seconds, and never
// fall. A pointer to a cell is valid until the next call that stores, rewrites or removes.
class LongTermMemory {
 public:
  using Addresses = std::span<const Forest::Address>;

  // Gives a memory's first cell, whether or not it is due to be forgotten.
  const MemoryCell* find(Topic topic) const;
  // Visits the oldest memory first.
  template <typename Visit>
  void for_each_of(Kind kind, const Visit& visit) const {
    const auto index = static_cast<std::size_t>(kind);
    for (std::size_t i = kind_starts_[index]; i < kind_starts_[index + 1]; ++i)
      visit(cells_[by_kind_[i]]);
  }
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const Forest::Node slot : by_id_) visit(cells_[slot]);
  }
  Content content(const MemoryCell& cell) const;

  // Replaces any memory on that topic. The weakest others are removed to make room. It gives null
  // if the content could never fit. Content beyond kContentBytesMax is cut off.
  const MemoryCell* store(Topic topic, std::span<const std::byte> content, Trace trace,
                          double now_s, const StoreRules& rules);
  // Changes only the content. It gives false, and changes nothing, if that could never fit.
  bool rewrite(const MemoryCell& cell, std::span<const std::byte> content, double now_s,
               const StoreRules& rules);
  void recall(const MemoryCell& cell, double now_s, const StoreRules& rules);
  void remove(const MemoryCell& cell);

  // Nothing is forgotten before this, so nothing needs visiting until then.
  double next_forgetting_s() const { return next_forgetting_s_; }
  // Removes what has fallen below the threshold, and adds its topics to `forgotten`.
  void forget_faded(double now_s, std::vector<Topic>& forgotten);

  std::size_t cells_used() const { return cells_used_; }
  const Forest& forest() const { return forest_; }
  Forest::Node leaf_of(const MemoryCell& cell) const {
    return static_cast<Forest::Node>(&cell - cells_.data());
  }
  std::size_t heap_bytes() const;
  // The last id that a memory was given.
  std::uint32_t last_id() const { return last_id_; }
  // Visits where each cell of that memory is in the forest.
  template <typename Visit>
  void for_each_address(const MemoryCell& cell, const Visit& visit) const {
    for (Forest::Node leaf = leaf_of(cell); leaf != Forest::kNone; leaf = cells_[leaf].rest)
      visit(forest_.address_of(leaf));
  }

  // Makes an empty memory ready for so many calls of restore(), and sets the two last ids.
  void begin_restore(std::size_t count, std::uint32_t last_id, std::uint32_t last_branch_id);
  // Does what store() does, for a memory from a save. It keeps the id, the topic, the trace, the
  // age and the recalls of `saved`, and the cells' addresses where they fit. The id must be higher
  // than that of any memory that is held.
  const MemoryCell* restore(const MemoryCell& saved, std::span<const std::byte> content,
                            Addresses addresses, double now_s, const StoreRules& rules);

 private:
  static constexpr int kLeafBits = 16;

  void make_room(std::size_t cells, Forest::Node spared, double now_s, const StoreRules& rules);
  // It uses up the first of `addresses`, if there is one.
  Forest::Node take_cell(std::uint32_t id, Topic topic, double now_s, Addresses& addresses,
                         const StoreRules& rules);
  void free_cells(Forest::Node first);
  void fill(Forest::Node head, std::span<const std::byte> content, Addresses addresses,
            double now_s, const StoreRules& rules);
  void set_trace(MemoryCell& cell, Trace trace, const StoreRules& rules);

  double next_forgetting_s_ = std::numeric_limits<double>::infinity();
  // Each entry is a topic's key, with the cell's index in the low 16 bits. They are sorted.
  std::vector<std::uint64_t> by_topic_;
  std::vector<MemoryCell> cells_;
  std::vector<Forest::Node> by_id_;
  std::vector<Forest::Node> by_kind_;
  std::array<std::uint16_t, kKindNames.size() + 1> kind_starts_{};
  std::uint16_t cells_used_ = 0;
  Forest::Node free_cell_ = Forest::kNone;
  std::uint32_t last_id_ = 0;
  Forest forest_;
};

}  // namespace townsfolk::memory
