#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <functional>
#include <map>
#include <vector>

#include "server/cluster/replication/cell_feed.h"

namespace townsfolk::cluster {

// Guests' avatars are numbered in blocks, one for each gateway. The ids above them stand for cells.
inline constexpr std::uint32_t kGuestIdsPerGateway = 1U << 18;
inline constexpr std::uint32_t kGuestIdBlocks = 8'000;

// What the gateways want of one district. It knows cells and not clients, so a holder's work does
// not grow with their number.
class CellWatchers {
 public:
  CellWatchers(const WorldSummary& world_summary, DistrictId district, CellFeed& feed)
      : grid_(world_summary.grid()), district_{world_summary.layout(), district}, feed_(feed) {}

  void hear(WatchRequest watch, proto::Tick now);
  // Adds a spectator for each cell that has come to be watched, so that it is at full detail.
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
  // How many gateways watch each.
  absl::btree_map<Cell, std::uint32_t> watchers_;
  absl::btree_set<Cell> detailed_;
  bool changed_ = false;
};

}  // namespace townsfolk::cluster
