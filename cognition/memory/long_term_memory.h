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

// One cache line.
struct Cell {
  Trace trace;
  // Counts up from 1. 0 marks a free cell.
  std::uint32_t id = 0;
  std::uint32_t subject_id = 0;
  float created_s = 0;
  float lifetime_s = 0;
  std::uint16_t recalls = 0;
  // The cell that the rest of the content spilled into, or the next free one.
  Forest::Node rest = Forest::kNone;
  std::uint8_t subject_sort = 0;
  Kind kind = Kind::kEntity;
  // It only holds another's overflow, and is recalled and forgotten with that one.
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
// fall. A pointer to a cell holds until the next call that stores, rewrites or removes.
class LongTermMemory {
 public:
  // Gives a memory's first cell, whether or not it is due to be forgotten.
  const Cell* find(Topic topic) const;
  // Oldest first.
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
  Content content(const Cell& cell) const;

  // Replaces any memory on that topic. The weakest others make room for it. Null if it could
  // never fit. Content beyond kContentBytesMax is cut off.
  const Cell* store(Topic topic, std::span<const std::byte> content, Trace trace, double now_s,
                    const StoreRules& rules);
  // The same for a memory that moves here from elsewhere, with its age and its recalls.
  const Cell* adopt(const Cell& original, Topic topic, std::span<const std::byte> content,
                    double now_s, const StoreRules& rules);
  // Changes only the content. False, with no change, if it could never fit.
  bool rewrite(const Cell& cell, std::span<const std::byte> content, double now_s,
               const StoreRules& rules);
  void recall(const Cell& cell, double now_s, const StoreRules& rules);
  void remove(const Cell& cell);

  // Nothing is forgotten before this, so nothing needs visiting until then.
  double next_forgetting_s() const { return next_forgetting_s_; }
  // Removes what has fallen below the threshold, and adds its topics to `forgotten`.
  void forget_faded(double now_s, std::vector<Topic>& forgotten);

  std::size_t cells_used() const { return cells_used_; }
  const Forest& forest() const { return forest_; }
  Forest::Node leaf_of(const Cell& cell) const {
    return static_cast<Forest::Node>(&cell - cells_.data());
  }
  std::size_t heap_bytes() const;
  // The indexes are made afresh while reading. `now_s` is the time of the save.
  void serialize(StateStream& state, double now_s, const StoreRules& rules);

 private:
  static constexpr int kLeafBits = 16;

  void make_room(std::size_t cells, Forest::Node spared, double now_s, const StoreRules& rules);
  Forest::Node take_cell(Topic topic, double now_s, const StoreRules& rules);
  void free_cells(Forest::Node first);
  void fill(Forest::Node head, std::span<const std::byte> content, double now_s,
            const StoreRules& rules);
  void set_trace(Cell& cell, Trace trace, const StoreRules& rules);
  const Cell* insert(Topic topic, std::span<const std::byte> content, Trace trace, double created_s,
                     double now_s, const StoreRules& rules);
  void check_chains(const StateStream& state) const;
  void rebuild_indexes(const StateStream& state);

  double next_forgetting_s_ = std::numeric_limits<double>::infinity();
  // Each is a topic's key, with the cell's index in the low 16 bits. Sorted.
  std::vector<std::uint64_t> by_topic_;
  std::vector<Cell> cells_;
  std::vector<Forest::Node> by_id_;
  std::vector<Forest::Node> by_kind_;
  std::array<std::uint16_t, kKindNames.size() + 1> kind_starts_{};
  std::uint16_t cells_used_ = 0;
  Forest::Node free_cell_ = Forest::kNone;
  std::uint32_t last_id_ = 0;
  Forest forest_;
};

}  // namespace townsfolk::memory
