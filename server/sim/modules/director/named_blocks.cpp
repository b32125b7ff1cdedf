#include "server/sim/modules/director/named_blocks.h"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>
#include <utility>
#include <vector>

#include "server/nav/blocks/block_state.h"
#include "server/sim/activity/activities.h"
#include "server/sim/module/order_checks.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

absl::StatusOr<nav::Block> checked_block(const nav::Mesh& mesh, const v1::BlockGround& order) {
  const absl::StatusOr<glm::vec3> centre = checked_point("centre", order.centre());
  absl::Status status = centre.status();
  status.Update(check_name("name", order.name()));
  status.Update(check_number("length_m", order.length_m(), 0, nav::kBlockSideMaxM));
  status.Update(check_number("width_m", order.width_m(), 0, nav::kBlockSideMaxM));
  status.Update(check_number("heading_rad", order.heading_rad(), -FLT_MAX, FLT_MAX));
  if (!status.ok()) return status;
  if (order.name().empty() || !order.has_centre() || order.length_m() + order.width_m() == 0) {
    return absl::InvalidArgumentError(
        "a block needs a name, a centre and a length_m; give all three");
  }
  const nav::Block block{*centre,
                         {std::cos(order.heading_rad()), std::sin(order.heading_rad())},
                         {order.length_m() / 2, order.width_m() / 2}};
  if (!nav::polygons_under(mesh, block.grown(nav::kBodyRadiusM)).empty()) return block;
  return absl::InvalidArgumentError(
      fmt::format("a block at ({:g}, {:g}, {:g}) covers no walkable ground; give a centre on the "
                  "floor that it blocks, with y up",
                  centre->x, centre->y, centre->z));
}

}  // namespace

void NamedBlocks::inherit(const NamedBlocks& previous) {
  blocks_ = previous.blocks_;
  changed_ = !blocks_.empty();
}

absl::Status NamedBlocks::handle(const v1::BlockGround& order) {
  const absl::StatusOr<nav::Block> block = checked_block(services_.town.mesh, order);
  if (!block.ok()) return block.status();
  if (blocks_.size() >= nav::kBlocksMax && !blocks_.contains(order.name())) {
    return absl::FailedPreconditionError(fmt::format(
        "there are {} blocks already, which is the limit; unblock one", nav::kBlocksMax));
  }
  const auto [entry, fresh] = blocks_.try_emplace(order.name(), *block);
  const bool moved = std::exchange(entry->second, *block) != *block;
  opened_ |= moved;
  changed_ |= fresh || moved;
  return absl::OkStatus();
}

absl::Status NamedBlocks::handle(const v1::UnblockGround& order) {
  if (blocks_.erase(order.name()) == 0) {
    std::vector<std::string_view> known;
    known.reserve(blocks_.size());
    for (const auto& [name, block] : blocks_) known.push_back(name);
    return unknown_name("block", order.name(), std::move(known));
  }
  changed_ = opened_ = true;
  return absl::OkStatus();
}

void NamedBlocks::tell_crowd() {
  if (!std::exchange(changed_, false)) return;
  std::vector<nav::Block> blocks;
  blocks.reserve(blocks_.size());
  for (const auto& [name, block] : blocks_) blocks.push_back(block);
  services_.town.crowd.set_blocks(std::move(blocks));
  if (std::exchange(opened_, false)) services_.activities.retry_stranded();
}

void NamedBlocks::serialize(StateStream& stream) {
  stream.fields(blocks_, changed_, opened_);
  stream.require(blocks_.size() <= nav::kBlocksMax, "the number of named blocks");
}

}  // namespace townsfolk::sim
