#include "server/nav/crowd/agent_tiles.h"

#include "aoi/prefetch.h"

namespace townsfolk::nav {

AgentTiles::AgentTiles(WatchCell last_cell)
    : columns_(std::min(last_cell.column / kTileCells + 1, kSideMax)),
      rows_(std::min(last_cell.row / kTileCells + 1, kSideMax)),
      lists_(std::size_t{2} * columns_ * rows_) {}

void AgentTiles::file(AgentIndex agent, WatchCell cell, bool present) {
  const std::uint32_t list = list_of(cell, present);
  if (agent == entries_.size()) {
    entries_.emplace_back();
  } else {
    const Entry old = entries_[agent];
    if (old.list == list) return;
    std::vector<AgentIndex>& members = lists_[old.list];
    entries_[members.back()].index = old.index;
    members[old.index] = members.back();
    members.pop_back();
    // A crowd that passes through many tiles must not leave its room in each.
    constexpr std::size_t kSpareKept = 64;
    if (members.capacity() > 4 * members.size() + kSpareKept) members.shrink_to_fit();
  }
  entries_[agent] = {list, static_cast<std::uint32_t>(lists_[list].size())};
  lists_[list].push_back(agent);
}

// A move is a chain of reads that all miss the cache, so each loop prefetches what the next will
// read.
void AgentTiles::refile_present(std::span<const AgentIndex> agents,
                                std::span<const WatchCell> cells) {
  constexpr std::size_t kRunAgents = 64;
  for (std::size_t first = 0; first < agents.size(); first += kRunAgents) {
    const auto run = agents.subspan(first, std::min(kRunAgents, agents.size() - first));
    for (const AgentIndex agent : run) {
      aoi::prefetch(&entries_[agent]);
      aoi::prefetch(&cells[agent]);
    }
    for (const AgentIndex agent : run) {
      aoi::prefetch(&lists_[entries_[agent].list]);
      aoi::prefetch(&lists_[list_of(cells[agent], true)]);
    }
    for (const AgentIndex agent : run) {
      const std::vector<AgentIndex>& from = lists_[entries_[agent].list];
      const std::span<const AgentIndex> to = present_in_tile_of(cells[agent]);
      aoi::prefetch(&from[entries_[agent].index]);
      aoi::prefetch(&from.back());
      aoi::prefetch(to.data() + to.size());
    }
    for (const AgentIndex agent : run)
      aoi::prefetch(&entries_[lists_[entries_[agent].list].back()]);
    for (const AgentIndex agent : run) file(agent, cells[agent], true);
  }
}

std::size_t AgentTiles::memory_bytes() const {
  std::size_t bytes = entries_.capacity() * sizeof(Entry);
  for (const std::vector<AgentIndex>& list : lists_) {
    bytes += sizeof(std::vector<AgentIndex>) + list.capacity() * sizeof(AgentIndex);
  }
  return bytes;
}

}  // namespace townsfolk::nav
