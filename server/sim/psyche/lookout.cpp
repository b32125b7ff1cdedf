#include "server/sim/psyche/lookout.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "server/sim/errands.h"
#include "server/sim/line_of_sight.h"

namespace townsfolk::sim {
namespace {

// Each place in the lists is at most this many ticks old, and the margin covers a run in that time.
constexpr std::size_t kListedForTicks = 6;
constexpr float kListedMarginM = 1.5F;

}  // namespace

Lookout::Lookout(const Core& core, const MindPool& pool)
    : core_(core),
      pool_(pool),
      bounds_(plan_bounds(core.town.mesh)),
      lists_(aoi::Interest::create({.bounds = bounds_, .for_looks = true}).value()) {
  for (const std::optional<world::Character>& character : pool.rules.characters) {
    if (!character || !character->has(world::kSenses)) continue;
    const auto& [sight, hearing] = character->senses;
    sight_m_ = std::max(sight_m_, sight.range_m);
    hearing_m_ = std::max({hearing_m_, hearing.sideways_m, hearing.ahead_m});
  }
}

void Lookout::add(const Mind& mind) {
  npcs_.resize(pool_.all().size(), proto::kNoNpc);
  npcs_[pool_.index_of(mind)] = mind.npc;
}

void Lookout::remove(const Mind& mind) {
  npcs_[pool_.index_of(mind)] = proto::kNoNpc;
  lists_.remove_entity(pool_.index_of(mind));
}

std::optional<nav::GroundPoint> Lookout::position_of(std::uint32_t index) const {
  const NpcId npc = npcs_[index];
  if (npc == proto::kNoNpc || core_.town.publisher.indoors(npc)) return std::nullopt;
  return core_.town.position(npc);
}

void Lookout::refresh(std::size_t first, std::size_t last) {
  for (std::size_t index = first; index < last; ++index) {
    if (const std::optional<nav::GroundPoint> at = position_of(index)) {
      // Every body is within the bounds, so none is refused.
      std::ignore = lists_.set_entity(index, at->position.x, at->position.z);
    } else {
      lists_.remove_entity(index);
    }
  }
  lists_.step();
}

void Lookout::advance() {
  const std::size_t share = core_.town.tick % kListedForTicks;
  refresh(npcs_.size() * share / kListedForTicks, npcs_.size() * (share + 1) / kListedForTicks);
}

void Lookout::catch_up() { refresh(0, npcs_.size()); }

void Lookout::find_candidates(glm::vec3 centre, float range_m, Candidates& found) const {
  found.clear();
  lists_.look(std::clamp(centre.x, bounds_.min_x, bounds_.max_x),
              std::clamp(centre.z, bounds_.min_z, bounds_.max_z), range_m + kListedMarginM, found);
}

float Lookout::reach_m(bool visible, float loudness) const {
  return std::max(visible ? sight_m_ : 0, hearing_m_ * loudness);
}

bool Lookout::is_asleep(const Mind& mind) const {
  return core_.errands.is_at_row(mind.npc) && core_.agenda.row(mind.npc).sleeps;
}

Sensation Lookout::sense(const Mind& mind, glm::vec3 position, bool visible, float loudness) const {
  const world::Character& character = pool_.character(mind);
  const nav::GroundPoint at = core_.town.position(mind.npc);
  const glm::vec3 gap = position - at.position;
  const glm::vec2 facing = core_.town.crowd.facing(mind.npc);
  const perception::Offset offset =
      perception::in_own_frame(gap.x, gap.y, gap.z, facing.x, facing.y);
  Sensation sensation{std::sqrt(offset.squared_m2())};
  if (!character.has(world::kSenses)) return sensation;
  sensation.heard = character.senses.hearing.hears(offset, loudness);
  sensation.seen = visible && character.senses.sight.sees(offset) && !is_asleep(mind) &&
                   has_line_of_sight(core_.town.mesh, at, position);
  return sensation;
}

}  // namespace townsfolk::sim
