#include "server/stream/scene/replicas.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace townsfolk::stream {
namespace {

// Each walker's cell is updated once in this many ticks.
constexpr int kCellUpdateTicks = 32;
// 3 m/s. A faster NPC could cross the margin between two updates, so it always counts as near.
constexpr int kListedSpeedMaxMmPerTick = 150;
constexpr float kWatchMarginM = kCellUpdateTicks * kListedSpeedMaxMmPerTick * 0.001F + 0.1F;
// Cells are updated for runs of consecutive NPCs, because sequential reads are fast.
constexpr std::size_t kCellUpdateRun = 256;
constexpr float kTileM = 32;

// Cells are 8 m wide, unless the level would then have too many.
CellGrid make_cells(const aoi::Bounds& bounds) {
  constexpr std::size_t kCellsMax = std::size_t{1} << 20;
  float cell_m = 8;
  while (cell_m < kTileM && CellGrid(bounds, cell_m).size() > kCellsMax) cell_m *= 2;
  return CellGrid(bounds, cell_m);
}

}  // namespace

Replicas::Replicas(const aoi::Bounds& bounds)
    : cells_(make_cells(bounds)),
      tiles_(bounds, kTileM),
      watchers_(cells_.size()),
      watched_(cells_.size()),
      first_in_tile_(tiles_.size(), kNone) {}

std::string_view Replicas::name_at(ReplicaIndex index) const {
  const auto found = names_.find(index);
  return found == names_.end() ? std::string_view() : found->second;
}

void Replicas::add(const std::vector<proto::Appearance>& appeared, proto::Tick tick) {
  std::size_t count = residents_.size();
  for (const proto::Appearance& one : appeared) {
    if (one.npc < proto::kFirstSpawnedId) count = std::max<std::size_t>(count, one.npc + 1);
  }
  // Pages that are reserved and not yet used take no memory.
  if (count > residents_.capacity()) residents_.reserve(2 * count);
  residents_.resize(count);
  for (const proto::Appearance& one : appeared) {
    const ReplicaIndex index =
        one.npc < proto::kFirstSpawnedId ? one.npc : take_spawned_index(one.npc);
    Replica& npc = at(index);
    npc.set_doing(one.doing);
    npc.appearance_seed = one.appearance_seed;
    npc.role = one.role;
    npc.length_mm = one.length_mm;
    set_anchor(index, one.anchor, tick);
  }
}

ReplicaIndex Replicas::take_spawned_index(proto::NpcId id) {
  const auto [entry, added] = spawned_indices_.try_emplace(id);
  if (!added) return entry->second;
  if (free_indices_.empty()) {
    free_indices_.push_back(proto::kFirstSpawnedId + static_cast<ReplicaIndex>(spawned_.size()));
    spawned_.emplace_back();
    spawned_ids_.emplace_back();
  }
  entry->second = free_indices_.back();
  free_indices_.pop_back();
  spawned_ids_[entry->second - proto::kFirstSpawnedId] = id;
  return entry->second;
}

void Replicas::remove(ReplicaIndex index) {
  unlink(at(index));
  at(index) = {};
  names_.erase(index);
  properties_.erase(index);
  if (index < proto::kFirstSpawnedId) return;
  spawned_indices_.erase(id_at(index));
  free_indices_.push_back(index);
}

void Replicas::set_name(ReplicaIndex index, std::string_view name) { names_[index] = name; }

void Replicas::set_anchor(ReplicaIndex index, const proto::Anchor& anchor, proto::Tick tick) {
  at(index).anchor = anchor;
  update_cell(index, tick);
}

void Replicas::update_some_cells(proto::Tick tick) {
  const std::size_t turn = static_cast<std::uint64_t>(tick) % kCellUpdateTicks;
  const auto update = [&](const base::AlignedVector<Replica>& npcs, ReplicaIndex first) {
    for (std::size_t run = turn * kCellUpdateRun; run < npcs.size();
         run += kCellUpdateTicks * kCellUpdateRun) {
      for (std::size_t row = run; row < std::min(run + kCellUpdateRun, npcs.size()); ++row) {
        if (npcs[row].anchor.moving()) update_cell(first + static_cast<ReplicaIndex>(row), tick);
      }
    }
  };
  update(residents_, 0);
  update(spawned_, proto::kFirstSpawnedId);
}

bool Replicas::is_near(const Replica& npc) const {
  const auto velocity = npc.anchor.velocity_mm_per_tick;
  return watched_[npc.cell] ||
         std::max(std::abs(velocity.x), std::abs(velocity.z)) > kListedSpeedMaxMmPerTick;
}

void Replicas::update_cell(ReplicaIndex index, proto::Tick tick) {
  Replica& npc = at(index);
  const Cell cell = cells_.cell_of(proto::position_at(npc.anchor, tick));
  if (cell != npc.cell && (npc.cell == kNone || tile_of(cell) != tile_of(npc.cell))) {
    if (npc.cell != kNone) unlink(npc);
    npc.previous = kNone;
    npc.next = std::exchange(first_in_tile_[tile_of(cell)], index);
    if (npc.next != kNone) at(npc.next).previous = index;
  }
  npc.cell = cell;
  if (is_near(npc) != (npc.tracked != kNone)) to_recheck_.push_back(index);
}

void Replicas::unlink(Replica& npc) {
  (npc.previous == kNone ? first_in_tile_[tile_of(npc.cell)] : at(npc.previous).next) = npc.next;
  if (npc.next != kNone) at(npc.next).previous = npc.previous;
}

void Replicas::watch(CellRect& watched, glm::vec3 centre, float reach_m) {
  move_watch(watched, cells_.around(centre, reach_m + kWatchMarginM));
}

void Replicas::unwatch(CellRect& watched) { move_watch(watched, {}); }

void Replicas::move_watch(CellRect& watched, const CellRect& wanted) {
  if (wanted == watched) return;
  absl::InlinedVector<Cell, 64> changed_tiles;
  const auto set_watched = [&](Cell cell, bool is_watched) {
    watched_[cell] = is_watched;
    changed_tiles.push_back(tile_of(cell));
  };
  cells_.for_each(wanted, [&](Cell cell) {
    if (watchers_[cell]++ == 0) set_watched(cell, true);
  });
  cells_.for_each(watched, [&](Cell cell) {
    if (--watchers_[cell] == 0) set_watched(cell, false);
  });
  watched = wanted;

  // The lists are followed side by side, so that their cache misses overlap.
  std::ranges::sort(changed_tiles);
  changed_tiles.erase(std::ranges::unique(changed_tiles).begin(), changed_tiles.end());
  absl::InlinedVector<ReplicaIndex, 64> next;
  for (const Cell tile : changed_tiles) next.push_back(first_in_tile_[tile]);
  while (!next.empty()) {
    next.erase(std::ranges::remove(next, kNone).begin(), next.end());
    for (ReplicaIndex& index : next) {
      const Replica& npc = at(index);
      if (is_near(npc) != (npc.tracked != kNone)) to_recheck_.push_back(index);
      index = npc.next;
      if (index != kNone) aoi::prefetch(&at(index));
    }
  }
}

}  // namespace townsfolk::stream
