#include "server/stream/scene/replicas.h"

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

std::string_view Population::name_at(Berth berth) const {
  const auto found = names_.find(berth);
  return found == names_.end() ? std::string_view() : found->second;
}

void Population::add(const std::vector<proto::Appearance>& appeared, proto::Tick tick) {
  std::size_t count = residents_.size();
  for (const proto::Appearance& one : appeared) {
    if (one.npc < proto::kFirstPassingId) count = std::max<std::size_t>(count, one.npc + 1);
  }
  // Pages that are reserved and not yet used take no memory.
  if (count > residents_.capacity()) residents_.reserve(2 * count);
  residents_.resize(count);
  for (const proto::Appearance& one : appeared) {
    const Berth berth = one.npc < proto::kFirstPassingId ? one.npc : take_passing_berth(one.npc);
    Npc& npc = at(berth);
    npc.set_doing(one.doing);
    npc.appearance_seed = one.appearance_seed;
    npc.role = one.role;
    npc.length_mm = one.length_mm;
    set_anchor(berth, one.anchor, tick);
  }
}

Berth Population::take_passing_berth(proto::NpcId id) {
  const auto [entry, added] = passing_berths_.try_emplace(id);
  if (!added) return entry->second;
  if (free_berths_.empty()) {
    free_berths_.push_back(proto::kFirstPassingId + static_cast<Berth>(passing_.size()));
    passing_.emplace_back();
    passing_ids_.emplace_back();
  }
  entry->second = free_berths_.back();
  free_berths_.pop_back();
  passing_ids_[entry->second - proto::kFirstPassingId] = id;
  return entry->second;
}

void Population::remove(Berth berth) {
  unlink(at(berth));
  at(berth) = {};
  names_.erase(berth);
  if (berth < proto::kFirstPassingId) return;
  passing_berths_.erase(id_at(berth));
  free_berths_.push_back(berth);
}

void Population::set_name(Berth berth, std::string_view name) { names_[berth] = name; }

void Population::set_anchor(Berth berth, const proto::Anchor& anchor, proto::Tick tick) {
  at(berth).anchor = anchor;
  file(berth, tick);
}

void Population::refile_some(proto::Tick tick) {
  const std::size_t turn = static_cast<std::uint64_t>(tick) % kRefileTicks;
  const auto refile = [&](const std::vector<Npc>& npcs, Berth first) {
    for (std::size_t run = turn * kRefileRun; run < npcs.size(); run += kRefileTicks * kRefileRun) {
      for (std::size_t row = run; row < std::min(run + kRefileRun, npcs.size()); ++row) {
        if (npcs[row].anchor.moving()) file(first + static_cast<Berth>(row), tick);
      }
    }
  };
  refile(residents_, 0);
  refile(passing_, proto::kFirstPassingId);
}

bool Population::is_near(const Npc& npc) const {
  const auto velocity = npc.anchor.velocity_mm_per_tick;
  return cells_[npc.cell].watchers > 0 ||
         std::max(std::abs(velocity.x), std::abs(velocity.z)) > kFiledSpeedMaxMmPerTick;
}

void Population::file(Berth berth, proto::Tick tick) {
  Npc& npc = at(berth);
  const Cell cell = grid_.cell_of(proto::position_at(npc.anchor, tick));
  if (cell != npc.cell) {
    if (npc.cell != kNone) unlink(npc);
    npc.cell = cell;
    npc.previous = kNone;
    npc.next = std::exchange(cells_[cell].first, berth);
    if (npc.next != kNone) at(npc.next).previous = berth;
  }
  if (is_near(npc) != (npc.slot != kNone)) unsettled_.push_back(berth);
}

void Population::unlink(Npc& npc) {
  (npc.previous == kNone ? cells_[npc.cell].first : at(npc.previous).next) = npc.next;
  if (npc.next != kNone) at(npc.next).previous = npc.previous;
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
  for (Berth berth = cell.first; berth != kNone; berth = at(berth).next)
    unsettled_.push_back(berth);
}

}  // namespace townsfolk::stream
