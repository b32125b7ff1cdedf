#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <vector>

#include "server/nav/blocks/block.h"
#include "server/sim/activity/activities.h"
#include "server/sim/module/order_handlers.h"

namespace townsfolk::v1 {
class BlockGround;
}

namespace townsfolk::saved {
class Blocks;
}

namespace townsfolk::sim {

// The ground that the game has blocked. However many orders come, the crowd gets the blocks at most
// once in a tick.
class NamedBlocks {
 public:
  NamedBlocks(Town& town, Activities& activities, OrderHandlers& orders);

  std::size_t count() const { return blocks_.size(); }

 private:
  absl::Status block(const v1::BlockGround& order);
  absl::Status unblock(const std::string& name);
  std::optional<std::size_t> find(const std::string& name) const;
  void erase(std::size_t index);
  void update_crowd();
  void save(saved::Blocks& out) const;
  void load(const saved::Blocks& in, const SnapshotReader& reader);

  Town& town_;
  Activities& activities_;
  // In order of their last change, so that a cart that moves again is the only block to be cut
  // again.
  std::vector<nav::Block> blocks_;
  std::vector<std::string> names_;
  // The crowd does not have the latest blocks.
  bool changed_ = false;
  // One of those changes has opened some ground.
  bool opened_ = false;
};

}  // namespace townsfolk::sim
