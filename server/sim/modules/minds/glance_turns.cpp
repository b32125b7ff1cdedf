#include "server/sim/modules/minds/glance_turns.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace townsfolk::sim {
namespace {

constexpr std::uint32_t kTurnsPerChunk = 2048;
constexpr std::uint32_t kTurnsFetchedAhead = 48;
// With a level of detail, a tick has this many glances, or one for so many turns if that is more.
constexpr std::size_t kGlancesPerTickMin = 4096;
constexpr std::size_t kTurnsPerGlance = 6;
// A walker does not lean towards a wall that is this near.
constexpr float kSwayRoomM = 3;

}  // namespace

float GlanceTurns::sway_of(Slot npc) const {
  const world::Clouds& clouds = pool_.rules.clouds;
  const proto::NpcId id = town_.roster.id_of(npc);
  const std::uint64_t own_tick = town_.tick + scramble(id) % clouds.walk_ticks;
  float tangent = pool_.summary(npc).sway;
  if (own_tick % clouds.walk_ticks < pool_.rules.glance_ticks) {
    constexpr std::uint64_t kUse = purpose("sway");
    Random random = pool_.random(id, kUse);
    tangent = std::tan(pool_.draw(clouds.walk_degrees, random) * perception::kRadPerDegree);
  }
  if (tangent == 0 || town_.crowd.state(npc) != nav::MoveState::kWalking) return tangent;
  const nav::GroundPoint at = town_.position(npc);
  const glm::vec2 facing = town_.crowd.facing(npc);
  const glm::vec2 ahead =
      nav::xz(at.position) + (facing + glm::vec2(-facing.y, facing.x) * tangent) * kSwayRoomM;
  return town_.mesh.trace(at, ahead).blocked ? 0 : tangent;
}

void GlanceTurns::take_turn(Slot npc, std::vector<Slot>& due) {
  MindSummary& summary = pool_.summary(npc);
  if (!summary.exists) return;
  if (!town_.entities.indoors(npc) && pool_.character(npc).has(world::kSway)) {
    const float tangent = pool_.is_watched(npc) ? sway_of(npc) : 0;
    if (std::exchange(summary.sway, tangent) != tangent) town_.crowd.deflect(npc, tangent);
  }
  if (summary.skips > 0 && pool_.has_level_of_detail() &&
      summary.activity == town_.entities.shown(npc).activity) {
    --summary.skips;
    return;
  }
  if (std::exchange(summary.skips, 0) > 0) summary.wish = MindSummary::Wish::kUndrawn;
  due.push_back(npc);
}

// Those who are left out stay due. They are others in each tick, so nobody waits for long. A client
// would see a late change of emotion, so that never waits.
void GlanceTurns::keep_to_budget(std::size_t turns) {
  const std::size_t budget = std::max(kGlancesPerTickMin, turns / kTurnsPerGlance);
  if (due_.size() <= budget) return;
  const auto first = static_cast<std::ptrdiff_t>(scramble(town_.tick) % due_.size());
  std::ranges::rotate(due_, due_.begin() + first);
  const auto may_wait = [&](Slot npc) {
    return !town_.crowd.is_watched(npc) || pool_.find(npc)->feelings.empty();
  };
  const auto kept_end =
      std::remove_if(due_.begin() + static_cast<std::ptrdiff_t>(budget), due_.end(), may_wait);
  postponed_ += due_.end() - kept_end;
  due_.erase(kept_end, due_.end());
  std::ranges::sort(due_);
}

std::span<const Slot> GlanceTurns::take() {
  const std::uint64_t shares = pool_.rules.glance_ticks;
  const std::uint64_t share = town_.tick % shares;
  const auto first = static_cast<std::uint32_t>(town_.roster.slot_count() * share / shares);
  const auto end = static_cast<std::uint32_t>(town_.roster.slot_count() * (share + 1) / shares);
  chunk_starts_.clear();
  for (std::uint32_t start = first; start < end; start += kTurnsPerChunk)
    chunk_starts_.push_back(start);
  found_.run<std::uint32_t>(chunk_starts_, 1, [&](auto start, std::vector<Slot>& due) {
    const std::uint32_t chunk_end = std::min(end, start[0] + kTurnsPerChunk);
    for (std::uint32_t index = start[0]; index < chunk_end; ++index) {
      const std::uint32_t ahead = index + kTurnsFetchedAhead;
      if (ahead < chunk_end && pool_.summary(Slot(ahead)).sway != 0)
        town_.crowd.prefetch_for_order(ahead);
      take_turn(Slot(index), due);
    }
  });
  due_.clear();
  found_.append_to(due_);
  if (pool_.has_level_of_detail()) keep_to_budget(end - first);
  return due_;
}

}  // namespace townsfolk::sim
