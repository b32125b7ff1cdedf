#include "server/stream/population.h"

#include <cstdlib>
#include <utility>

namespace townsfolk::stream {
namespace {

constexpr int kRefileTicks = 32;
// 3 m/s. Anyone faster could cross the allowance between two filings, and always counts as near.
constexpr int kFiledSpeedMaxMmPerTick = 150;
constexpr float kFilingAllowanceM = kRefileTicks * kFiledSpeedMaxMmPerTick * 0.001F + 0.1F;
// NPCs take their turns in runs of neighbouring ids, which memory serves quickly.
constexpr std::size_t kRefileRun = 256;

}  // namespace

Population::Population(const aoi::Bounds& bounds) : grid_(bounds), cells_(grid_.size()) {}

std::string_view Population::name_of(proto::NpcId id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? std::string_view() : found->second;
}

void Population::add(const std::vector<proto::Appearance>& appeared, proto::Tick tick) {
  std::size_t count = npcs_.size();
  for (const proto::Appearance& one : appeared) count = std::max<std::size_t>(count, one.npc + 1);
  // Pages that are reserved and not yet used take no memory.
  if (count > npcs_.capacity()) npcs_.reserve(2 * count);
  npcs_.resize(count);
  for (const proto::Appearance& one : appeared) {
    Npc& npc = npcs_[one.npc];
    npc.doing = one.doing;
    npc.appearance_seed = one.appearance_seed;
    npc.role = one.role;
    set_anchor(one.npc, one.anchor, tick);
  }
}

void Population::remove(proto::NpcId id) {
  unlink(npcs_[id]);
  npcs_[id] = {};
  names_.erase(id);
}

void Population::set_name(proto::NpcId id, std::string_view name) { names_[id] = name; }

void Population::set_anchor(proto::NpcId id, const proto::Anchor& anchor, proto::Tick tick) {
  npcs_[id].anchor = anchor;
  file(id, tick);
}

void Population::refile_some(proto::Tick tick) {
  const std::size_t turn = static_cast<std::uint64_t>(tick) % kRefileTicks;
  for (std::size_t run = turn * kRefileRun; run < npcs_.size(); run += kRefileTicks * kRefileRun) {
    const std::size_t end = std::min(run + kRefileRun, npcs_.size());
    for (auto id = static_cast<proto::NpcId>(run); id < end; ++id) {
      if (npcs_[id].anchor.moving()) file(id, tick);
    }
  }
}

bool Population::is_near(const Npc& npc) const {
  const auto velocity = npc.anchor.velocity_mm_per_tick;
  return cells_[npc.cell].watchers > 0 ||
         std::max(std::abs(velocity.x), std::abs(velocity.z)) > kFiledSpeedMaxMmPerTick;
}

void Population::file(proto::NpcId id, proto::Tick tick) {
  Npc& npc = npcs_[id];
  const Cell cell = grid_.cell_of(proto::position_at(npc.anchor, tick));
  if (cell != npc.cell) {
    if (npc.cell != kNone) unlink(npc);
    npc.cell = cell;
    npc.previous = kNone;
    npc.next = std::exchange(cells_[cell].first, id);
    if (npc.next != kNone) npcs_[npc.next].previous = id;
  }
  if (is_near(npc) != (npc.slot != kNone)) unsettled_.push_back(id);
}

void Population::unlink(Npc& npc) {
  (npc.previous == kNone ? cells_[npc.cell].first : npcs_[npc.previous].next) = npc.next;
  if (npc.next != kNone) npcs_[npc.next].previous = npc.previous;
}

void Population::watch(CellRect& watched, glm::vec3 centre, float reach_m) {
  move_watch(watched, grid_.around(centre, reach_m + kFilingAllowanceM));
}

void Population::unwatch(CellRect& watched) { move_watch(watched, {}); }

void Population::move_watch(CellRect& watched, const CellRect& wanted) {
  if (wanted == watched) return;
  grid_.for_each(wanted, [this](Cell cell) {
    if (cells_[cell].watchers++ == 0) unsettle(cells_[cell]);
  });
  grid_.for_each(watched, [this](Cell cell) {
    if (--cells_[cell].watchers == 0) unsettle(cells_[cell]);
  });
  watched = wanted;
}

void Population::unsettle(const CellState& cell) {
  for (proto::NpcId id = cell.first; id != kNone; id = npcs_[id].next) unsettled_.push_back(id);
}

}  // namespace townsfolk::stream
