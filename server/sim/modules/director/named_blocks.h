#pragma once

#include <absl/status/status.h>

#include <map>
#include <string>

#include "server/nav/blocks/block.h"
#include "server/sim/module/module.h"

namespace townsfolk::v1 {
class BlockGround;
class UnblockGround;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// The ground that the game has blocked. However many orders come, it is cut once a tick.
class NamedBlocks {
 public:
  explicit NamedBlocks(const Services& services) : services_(services) {}
  void inherit(const NamedBlocks& previous);

  absl::Status handle(const v1::BlockGround& order);
  absl::Status handle(const v1::UnblockGround& order);

  // Just before the crowd moves.
  void tell_crowd();

  std::size_t count() const { return blocks_.size(); }
  void serialize(StateStream& stream);

 private:
  const Services& services_;
  std::map<std::string, nav::Block> blocks_;
  // Since the crowd was last told.
  bool changed_ = false;
  bool opened_ = false;
};

}  // namespace townsfolk::sim
