#include "server/cluster/replication/cell_watchers.h"

#include <algorithm>
#include <iterator>

#include "proto/protocol.h"
#include "server/sim/district/border.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kWatchLastsTicks = proto::Tick{3} * proto::kTicksPerSecond;
constexpr proto::AvatarId kFirstCellAvatar =
    proto::kAvatarIdChosenMax + 1 + kGuestIdBlocks * kGuestIdsPerGateway;
// The simulation adds its own margin, which brings this range to just inside the cell.
constexpr float kCellAvatarRangeM = kMapCellM / 2 - 6;
constexpr std::size_t kTruthRowsMax = kMessageBytesMax / sizeof(proto::TrueNpc);

}  // namespace

void CellWatchers::set_cells(Gateway& gateway, std::vector<Cell> cells) {
  if (cells == gateway.cells) return;
  changed_ = true;
  // A busy gateway changes a few of its thousands of cells at every tick.
  std::vector<Cell> added;
  std::vector<Cell> dropped;
  std::ranges::set_difference(cells, gateway.cells, std::back_inserter(added));
  std::ranges::set_difference(gateway.cells, cells, std::back_inserter(dropped));
  gateway.cells = std::move(cells);
  for (const Cell cell : added) {
    if (watchers_[cell]++ == 0) feed_.watch(cell);
  }
  for (const Cell cell : dropped) {
    if (--watchers_[cell] > 0) continue;
    watchers_.erase(cell);
    feed_.unwatch(cell);
  }
}

void CellWatchers::hear(WatchRequest watch, proto::Tick now) {
  std::erase_if(watch.cells, [&](Cell cell) { return cell >= grid_.size(); });
  if (!std::ranges::is_sorted(watch.cells)) return;
  if (!gateways_.contains(watch.gateway)) feed_.want_copy(kWorldCell);
  Gateway& gateway = gateways_[watch.gateway];
  set_cells(gateway, std::move(watch.cells));
  gateway.wants_truth = watch.wants_truth;
  gateway.heard_at = now;
  for (const Cell cell : watch.copies_wanted) feed_.want_copy(cell);
}

void CellWatchers::advance(proto::Tick now, std::vector<proto::Command>& commands) {
  for (auto entry = gateways_.begin(); entry != gateways_.end();) {
    const bool lapsed = now - entry->second.heard_at > kWatchLastsTicks;
    if (lapsed) set_cells(entry->second, {});
    entry = lapsed ? gateways_.erase(entry) : std::next(entry);
  }
  if (!std::exchange(changed_, false) && now % kCellUpdateEveryTicks != 0) return;
  const auto needs_detail = [&](Cell cell) {
    return watchers_.contains(cell) &&
           (feed_.is_occupied(cell) ||
            district_.outside_m(grid_.centre_of(cell)) < kMapCellM / 2 + sim::kPlaceReachM);
  };
  absl::erase_if(detailed_, [&](Cell cell) {
    if (needs_detail(cell)) return false;
    commands.emplace_back(proto::RemoveAvatar{kFirstCellAvatar + cell});
    return true;
  });
  for (const auto& [cell, count] : watchers_) {
    if (!needs_detail(cell) || !detailed_.insert(cell).second) continue;
    commands.emplace_back(proto::PlaceAvatar{.avatar = kFirstCellAvatar + cell,
                                             .position = grid_.centre_of(cell),
                                             .view_range_m = kCellAvatarRangeM,
                                             .spectator = true});
  }
}

bool CellWatchers::wants_truth() const {
  return std::ranges::any_of(gateways_, [](const auto& one) { return one.second.wants_truth; });
}

void CellWatchers::share_truth(
    const proto::Truth& truth, proto::Tick tick,
    const std::function<void(std::uint64_t, const TruthUpdate&)>& send) const {
  for (const auto& [number, gateway] : gateways_) {
    if (!gateway.wants_truth) continue;
    TruthUpdate update{district_.id, tick, {}, false};
    for (const proto::TrueNpc& npc : truth) {
      if (!std::ranges::binary_search(gateway.cells, grid_.cell_of(npc.position))) continue;
      update.npcs.push_back(npc);
      if (update.npcs.size() < kTruthRowsMax) continue;
      send(number, update);
      update.npcs.clear();
    }
    update.last_part = true;
    send(number, update);
  }
}

}  // namespace townsfolk::cluster
