#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <functional>
#include <map>
#include <vector>

#include "server/cluster/replication/cell_feed.h"

namespace townsfolk::cluster {

// Guests' avatar ids come in blocks, one for each gateway. The ids above the blocks are for the
// cells' spectators.
inline constexpr std::uint32_t kGuestIdsPerGateway = 1U << 18;
inline constexpr std::uint32_t kGuestIdBlocks = 8'000;

// The cells that the gateways watch in one district. It knows cells and not clients, so a holder's
// work does not grow with the number of clients.
class CellWatchers {
 public:
  CellWatchers(const WorldSummary& world_summary, DistrictId district, CellFeed& feed)
      : grid_(world_summary.grid()), district_{world_summary.layout(), district}, feed_(feed) {}

  void hear(WatchRequest watch, proto::Tick now);
  // Adds a spectator to each newly watched cell, so that the cell is simulated at full detail.
  void advance(proto::Tick now, std::vector<proto::Command>& commands);

  bool wants_truth() const;
  void share_truth(
      const proto::Truth& truth, proto::Tick tick,
      const std::function<void(std::uint64_t gateway, const TruthUpdate&)>& send) const;

 private:
  struct Gateway {
    std::vector<Cell> cells;
    bool wants_truth = false;
    proto::Tick heard_at = 0;
  };

  void set_cells(Gateway& gateway, std::vector<Cell> cells);

  const stream::CellGrid grid_;
  const sim::District district_;
  CellFeed& feed_;
  std::map<std::uint64_t, Gateway> gateways_;
  // The number of gateways that watch each cell.
  absl::btree_map<Cell, std::uint32_t> watchers_;
  absl::btree_set<Cell> detailed_;
  bool changed_ = false;
};

}  // namespace townsfolk::cluster
