#include "server/cluster/replication/cell_subscriptions.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kMoveWaitsTicksMax = proto::kTicksPerSecond;
// An unused cell is kept this long, so that an avatar who walks along its edge does not fetch it
// again and again.
constexpr proto::Tick kCellKeptTicks = proto::Tick{3} * proto::kTicksPerSecond;
// A walking body may be listed in a cell this far from where it is seen.
constexpr float kStrideM = 2;

}  // namespace

void CellSubscriptions::move_watch(stream::CellRect& watched, const stream::CellRect& wanted,
                                   proto::Tick now) {
  if (wanted == watched) return;
  grid_.for_each(wanted, [&](Cell cell) {
    const auto [use, is_new] = cells_.try_emplace(cell);
    ++use->second.viewers;
    if (is_new) calls_.watch(cell);
  });
  grid_.for_each(std::exchange(watched, wanted), [&](Cell cell) {
    Use& use = cells_.at(cell);
    use = {use.viewers - 1, now};
  });
}

void CellSubscriptions::place(const proto::PlaceAvatar& avatar, proto::Tick now) {
  const float reach_m = avatar.view_range_m + proto::kViewMarginM + kFilingMarginM;
  move_watch(viewers_[avatar.avatar].watched, grid_.around(avatar.position, reach_m), now);
  moves_.try_emplace(avatar.avatar, avatar, now).first->second.first = avatar;
}

void CellSubscriptions::remove(proto::AvatarId avatar, proto::Tick now) {
  moves_.erase(avatar);
  if (auto viewer = viewers_.extract(avatar)) move_watch(viewer.mapped().watched, {}, now);
}

void CellSubscriptions::advance(proto::Tick now, std::vector<proto::Command>& commands) {
  absl::erase_if(moves_, [&](const auto& entry) {
    const auto& [avatar, since] = entry.second;
    const stream::CellRect view = grid_.around(avatar.position, avatar.view_range_m + kStrideM);
    stream::CellRect& seen = viewers_.at(avatar.avatar).seen;
    bool at_hand = true;
    if (view != seen) grid_.for_each(view, [&](Cell cell) { at_hand &= calls_.is_at_hand(cell); });
    if (!at_hand && now - since < kMoveWaitsTicksMax) return false;
    seen = view;
    commands.emplace_back(avatar);
    return true;
  });
  if (now - pruned_at_ < proto::kTicksPerSecond) return;
  pruned_at_ = now;
  absl::erase_if(cells_, [&](const auto& entry) {
    const bool unused =
        entry.second.viewers == 0 && now - entry.second.last_left_at > kCellKeptTicks;
    if (unused) calls_.unwatch(entry.first);
    return unused;
  });
}

std::vector<Cell> CellSubscriptions::cells() const {
  std::vector<Cell> listed;
  listed.reserve(cells_.size());
  for (const auto& [cell, use] : cells_) listed.push_back(cell);
  return listed;
}

}  // namespace townsfolk::cluster
