#include "server/sim/modules/director/named_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>
#include <vector>

#include "server/nav/blocks/block_state.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/modules/director/director.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"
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

NamedBlocks::NamedBlocks(Town& town, Activities& activities, OrderHandlers& orders)
    : town_(town), activities_(activities) {
  orders.add("block_ground", [this](const proto::Order& order) {
    return outcome_of(block(order.message->block_ground()));
  });
  orders.add("unblock_ground", [this](const proto::Order& order) {
    return outcome_of(unblock(order.message->unblock_ground().name()));
  });
  town.hooks.entered.connect([this](auto, Entry entry) {
    if (entry == Entry::kReload) update_crowd();
  });
  town.hooks.decide.connect([this] {
    // This order makes the stranded try again only after the crowd has stepped with an opening.
    activities_.help_stranded();
    update_crowd();
  });
  town.sections.add("blocks")
      .town<saved::Blocks>([this](saved::Blocks& out, SnapshotWriter&) { save(out); },
                           std::bind_front(&NamedBlocks::load, this))
      .exact([this](StateStream& stream) { stream.fields(changed_, opened_); });
}

absl::Status NamedBlocks::block(const v1::BlockGround& order) {
  const absl::StatusOr<nav::Block> block = checked_block(town_.mesh, order);
  if (!block.ok()) return block.status();
  const std::optional<std::size_t> old = find(order.name());
  if (blocks_.size() >= nav::kBlocksMax && !old) {
    return absl::FailedPreconditionError(fmt::format(
        "there are {} blocks already, which is the limit; unblock one", nav::kBlocksMax));
  }
  if (old && blocks_[*old] == *block) return absl::OkStatus();
  if (old) erase(*old);
  names_.push_back(order.name());
  blocks_.push_back(*block);
  changed_ = true;
  return absl::OkStatus();
}

absl::Status NamedBlocks::unblock(const std::string& name) {
  const std::optional<std::size_t> index = find(name);
  if (!index) return unknown_name("block", name, {names_.begin(), names_.end()});
  erase(*index);
  return absl::OkStatus();
}

std::optional<std::size_t> NamedBlocks::find(const std::string& name) const {
  const auto found = std::find(names_.rbegin(), names_.rend(), name);
  if (found == names_.rend()) return std::nullopt;
  return names_.rend() - found - 1;
}

void NamedBlocks::erase(std::size_t index) {
  names_.erase(names_.begin() + index);
  blocks_.erase(blocks_.begin() + index);
  changed_ = opened_ = true;
}

void NamedBlocks::update_crowd() {
  if (!std::exchange(changed_, false)) return;
  town_.crowd.set_blocks(blocks_);
  if (std::exchange(opened_, false)) activities_.retry_stranded();
}

void NamedBlocks::save(saved::Blocks& out) const {
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const nav::Block& block = blocks_[index];
    saved::Blocks::Block& added = *out.add_blocks();
    added.set_name(names_[index]);
    SnapshotWriter::write(block.centre, *added.mutable_centre());
    SnapshotWriter::write(block.axis, *added.mutable_axis());
    added.set_half_length_m(block.half_m.x);
    added.set_half_width_m(block.half_m.y);
  }
}

void NamedBlocks::load(const saved::Blocks& in, const SnapshotReader& reader) {
  constexpr float kUnitTolerance = 1e-3F;
  constexpr float kHalfMaxM = nav::kBlockSideMaxM / 2;
  reader.within<std::size_t>(in.blocks_size(), 0, nav::kBlocksMax, "number of blocks");
  for (const saved::Blocks::Block& block : in.blocks()) {
    const glm::vec3 centre = reader.read(block.centre());
    for (const float metres : {centre.x, centre.y, centre.z}) {
      reader.require(std::abs(metres) <= nav::kLevelExtentMaxM, "block's centre");
    }
    const glm::vec2 axis = nav::xz(reader.read(block.axis()));
    reader.require(std::abs(nav::xz_length(axis) - 1) <= kUnitTolerance, "block's heading");
    reader.require(!find(block.name()), "block's name");
    names_.push_back(block.name());
    blocks_.push_back({centre,
                       axis,
                       {reader.within(block.half_length_m(), 0, kHalfMaxM, "block's length"),
                        reader.within(block.half_width_m(), 0, kHalfMaxM, "block's width")}});
  }
  changed_ = !blocks_.empty();
}

}  // namespace townsfolk::sim
