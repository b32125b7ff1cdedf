#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/aligned_allocator.h"
#include "server/nav/crowd/watch_map.h"

namespace townsfolk::nav {

// The agents in each tile, with the present and the absent apart. The order within a tile depends
// on history and is not saved, so no result may depend on it.
class AgentTiles {
 public:
  // In a level of more tiles each way, far tiles share a list.
  static constexpr unsigned kSideMax = 512;

  explicit AgentTiles(WatchCell last_cell);

  // Moves the agent to that cell's list. A new agent must have the next index.
  void file(AgentIndex agent, WatchCell cell, bool present);
  // The same for many present agents, with their cells by agent.
  void refile_present(std::span<const AgentIndex> agents, std::span<const WatchCell> cells);

  std::span<const AgentIndex> present_in_tile_of(WatchCell cell) const {
    return lists_[list_of(cell, true)];
  }
  // Visits the list of each tile from that of `low` to that of `high`, once.
  template <typename Visit>
  void for_each_list(WatchCell low, WatchCell high, bool present, const Visit& visit) const {
    const unsigned left = low.column / kTileCells;
    const unsigned top = low.row / kTileCells;
    const unsigned right = std::min(high.column / kTileCells, left + columns_ - 1);
    const unsigned bottom = std::min(high.row / kTileCells, top + rows_ - 1);
    for (unsigned row = top; row <= bottom; ++row) {
      for (unsigned column = left; column <= right; ++column) {
        visit(std::span<const AgentIndex>(lists_[list_of(column, row, present)]));
      }
    }
  }

  std::size_t memory_bytes() const;

 private:
  struct Entry {
    std::uint32_t list = 0;
    std::uint32_t index = 0;
  };

  std::uint32_t list_of(unsigned column, unsigned row, bool present) const {
    return ((present ? 0 : rows_) + row % kSideMax) * columns_ + column % kSideMax;
  }
  std::uint32_t list_of(WatchCell cell, bool present) const {
    return list_of(cell.column / kTileCells, cell.row / kTileCells, present);
  }

  unsigned columns_;
  unsigned rows_;
  base::AlignedVector<std::vector<AgentIndex>> lists_;
  // By agent: where it is in `lists_`.
  base::AlignedVector<Entry> entries_;
};

}  // namespace townsfolk::nav
