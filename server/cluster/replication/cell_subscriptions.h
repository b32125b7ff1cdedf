#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <functional>
#include <vector>

#include "proto/commands.h"
#include "server/cluster/replication/cell_feed.h"

namespace townsfolk::cluster {

// The cells that one gateway's avatars are near. An avatar's move is not passed to the stream until
// the cells of its view have arrived, so that its first frame is complete.
class CellSubscriptions {
 public:
  struct Calls {
    std::function<void(Cell)> watch;
    std::function<void(Cell)> unwatch;
    // Whether the cell has arrived, or is not going to.
    std::function<bool(Cell)> is_at_hand;
  };

  CellSubscriptions(const stream::CellGrid& grid, Calls calls)
      : grid_(grid), calls_(std::move(calls)) {}

  void place(const proto::PlaceAvatar& avatar, proto::Tick now);
  void remove(proto::AvatarId avatar, proto::Tick now);
  bool has(proto::AvatarId avatar) const { return viewers_.contains(avatar); }
  // Adds the moves that need not wait any longer, and unwatches the cells that nobody has needed
  // lately.
  void advance(proto::Tick now, std::vector<proto::Command>& commands);

  // Returns the watched cells of the map, in order.
  std::vector<Cell> cells() const;
  std::size_t cell_count() const { return cells_.size(); }
  bool watches(Cell cell) const { return cell == kWorldCell || cells_.contains(cell); }

 private:
  struct Viewer {
    stream::CellRect watched;
    // The cells of the view that the stream last received.
    stream::CellRect seen;
  };
  struct Use {
    std::uint32_t viewers = 0;
    proto::Tick last_left_at = 0;
  };

  void move_watch(stream::CellRect& watched, const stream::CellRect& wanted, proto::Tick now);

  stream::CellGrid grid_;
  Calls calls_;
  absl::flat_hash_map<proto::AvatarId, Viewer> viewers_;
  // The moves that are waiting, each with the tick at which it began to wait.
  absl::btree_map<proto::AvatarId, std::pair<proto::PlaceAvatar, proto::Tick>> moves_;
  absl::btree_map<Cell, Use> cells_;
  proto::Tick pruned_at_ = 0;
};

}  // namespace townsfolk::cluster
