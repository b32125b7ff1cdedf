#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "cognition/memory/forest.h"

namespace townsfolk::memory {

inline constexpr std::size_t kCellBytesMax = 20;
inline constexpr std::size_t kContentBytesMax = 60;
inline constexpr std::uint32_t kCellsMax = 16'000;

struct StoreRules {
  Forgetting forgetting;
  // A memory counts as one cell for each `cell_bytes` of its content, and as one if it has none.
  std::uint32_t cells_max = 32;
  std::uint8_t cell_bytes = kCellBytesMax;
  Capacities capacities;
};

// A copy of a memory's content.
struct Content {
  std::array<std::byte, kContentBytesMax> bytes{};
  std::size_t size = 0;

  std::span<const std::byte> span() const { return {bytes.data(), size}; }
};

// What one NPC remembers: one array, sorted by topic. Times are game seconds, and never fall. A
// pointer to a memory is valid until the next call that stores, rewrites or removes.
class LongTermMemory {
 public:
  // Gives the memory whether or not it is due to be forgotten.
  const MemoryCell* find(Topic topic) const;
  std::span<const MemoryCell> of_kind(Kind kind) const;
  std::span<const MemoryCell> all() const { return cells_; }
  Content content(const MemoryCell& cell) const;
  // False once the memory is due to be forgotten.
  bool holds(const MemoryCell& cell, double now_s, const StoreRules& rules) const {
    return now_s < next_forgetting_s_ || now_s < rules.forgetting.forgotten_at(cell.trace());
  }

  // Replaces any memory on that topic. The weakest others are removed to make room. It gives null
  // if the content could never fit. Content beyond kContentBytesMax is cut off.
  const MemoryCell* store(Topic topic, std::span<const std::byte> content, Trace trace,
                          double now_s, const StoreRules& rules);
  // Changes only the content. It gives false, and changes nothing, if that could never fit.
  bool rewrite(const MemoryCell& cell, std::span<const std::byte> content, double now_s,
               const StoreRules& rules);
  void recall(const MemoryCell& cell, double now_s, const StoreRules& rules);
  void remove(const MemoryCell& cell, const StoreRules& rules);
  // Gives the weakest of these memories, and the oldest of equally weak ones, but never `spared`.
  static const MemoryCell* weakest(std::span<const MemoryCell> cells, double now_s,
                                   const StoreRules& rules, std::uint32_t spared_id = 0);

  // Nothing is forgotten before this, so nothing needs visiting until then.
  double next_forgetting_s() const { return next_forgetting_s_; }
  // Removes what has fallen below the threshold, and adds its topics to `forgotten`.
  void forget_faded(double now_s, const StoreRules& rules, std::vector<Topic>& forgotten);

  std::size_t cells_used() const { return cells_used_; }
  // The last ids that a memory and a branch of the forest were given.
  std::uint32_t last_id() const { return last_id_; }
  std::uint32_t last_branch_id() const { return last_branch_id_; }

  // Makes an empty memory ready for so many calls of restore(), and sets the two last ids.
  void begin_restore(std::size_t count, std::uint32_t last_id, std::uint32_t last_branch_id);
  // Does what store() does, for a memory from a save. It keeps the id, the topic, the trace, the
  // age, the recalls and the address of `saved`.
  void restore(const MemoryCell& saved, std::span<const std::byte> content, double now_s,
               const StoreRules& rules);

 private:
  std::size_t first_from(std::uint64_t key) const;
  MemoryCell& own(const MemoryCell& cell) { return cells_[&cell - cells_.data()]; }
  // Removes the memory on the topic, and then the weakest until the content fits. It gives false,
  // and changes nothing, if that could never fit.
  bool clear_room(Topic topic, std::size_t bytes, double now_s, const StoreRules& rules);
  void make_room(std::size_t cells, std::uint32_t spared_id, double now_s, const StoreRules& rules);
  const MemoryCell* insert(const MemoryCell& cell, std::span<const std::byte> content,
                           const StoreRules& rules);
  void put_content(MemoryCell& cell, std::span<const std::byte> content, const StoreRules& rules);
  void drop_content(MemoryCell& cell, const StoreRules& rules);
  void expect_forgetting(const MemoryCell& cell, const StoreRules& rules);

  std::vector<MemoryCell> cells_;
  // The contents that do not fit in their MemoryCell, one after another.
  std::vector<std::byte> long_contents_;
  double next_forgetting_s_ = std::numeric_limits<double>::infinity();
  std::uint32_t last_id_ = 0;
  std::uint32_t last_branch_id_ = 0;
  std::uint16_t cells_used_ = 0;
  // Bit k is set while a memory of Kind k is held. With it, most questions read no memory at all.
  std::uint8_t kinds_ = 0;
};

}  // namespace townsfolk::memory
