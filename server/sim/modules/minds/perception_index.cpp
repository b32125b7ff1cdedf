#include "server/sim/modules/minds/perception_index.h"

#include <algorithm>
#include <cmath>

#include "aoi/prefetch.h"
#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

// A glance reaches only a few metres, and there are thousands of glances in a tick.
constexpr float kBystanderCellM = 4;
// A bystander's position is at most this many ticks old.
constexpr proto::Tick kListedForTicks = 6;
// How far an NPC can run in that time.
constexpr float kListedMarginM = 1.5F;

bool sees_behind(const perception::Sight& sight) {
  return std::max(-sight.left_rad, sight.right_rad) > 90 * perception::kRadPerDegree;
}

}  // namespace

PerceptionIndex::PerceptionIndex(const MindPool& pool, SpatialIndex& spatial,
                                 const Activities& activities, const Agenda& agenda)
    : pool_(pool),
      town_(pool.town),
      spatial_(spatial),
      activities_(activities),
      agenda_(agenda),
      bystanders_(spatial.add_layer(EntityKind::kNpc, kBystanderCellM)) {
  for (const std::optional<world::Character>& character : pool.rules.characters) {
    if (!character || !character->has(world::kSenses)) continue;
    const auto& [sight, hearing] = character->senses;
    attention_m_ = std::max(attention_m_, character->attention_m);
    sight_m_ = std::max(sight_m_, sight.range_m);
    hearing_m_ = std::max({hearing_m_, hearing.sideways_m, hearing.ahead_m});
  }
}

void PerceptionIndex::advance() {
  if (town_.tick % kListedForTicks == 0) catch_up();
}

void PerceptionIndex::catch_up() {
  for (std::uint32_t index = 0; index < town_.roster.slot_count(); ++index) {
    const Slot npc(index);
    if (!pool_.holds(npc) || town_.entities.indoors(npc)) continue;
    bystanders_.add({town_.crowd.coordinates(npc), npc, town_.roster.id_of(npc)});
  }
  for (const Ghost& ghost : town_.ghosts) bystanders_.add({ghost.position, kNoSlot, ghost.id});
  bystanders_.rebuild();
}

void PerceptionIndex::find_candidates(glm::vec3 centre, float range_m, Candidates& found) const {
  const float reach_m = range_m + kListedMarginM;
  found.clear();
  bystanders_.for_each_run(centre, reach_m, [&](std::span<const Spot> run) {
    for (const Spot& spot : run) {
      // Height is ignored, since an NPC may hear further upwards than sideways.
      const glm::vec2 gap = nav::xz(spot.position - centre);
      if (gap.x * gap.x + gap.y * gap.y > reach_m * reach_m || !spatial_.is_present(spot)) continue;
      const Mind* mind = pool_.find(spot.slot);
      if (mind == nullptr || town_.entities.indoors(spot.slot)) continue;
      // The caller reads the body and the mind next, and they lie far apart in memory.
      town_.crowd.prefetch(spot.slot);
      aoi::prefetch(mind);
      found.push_back(pool_.index_of(*mind));
    }
  });
  std::ranges::sort(found);
}

float PerceptionIndex::reach_m(bool visible, float loudness) const {
  return std::max(visible ? sight_m_ : 0, hearing_m_ * loudness);
}

bool PerceptionIndex::is_asleep(const Mind& mind) const {
  return activities_.is_at_row(mind.npc) && agenda_.row(mind.npc).sleeps;
}

Sensation PerceptionIndex::sense(const Mind& mind, glm::vec3 position, bool visible,
                                 float loudness) const {
  const world::Character& character = pool_.character(mind);
  const nav::GroundPoint at = town_.position(mind.npc);
  const glm::vec3 gap = position - at.position;
  const glm::vec2 facing = town_.crowd.facing(mind.npc);
  const perception::Offset offset =
      perception::in_own_frame(gap.x, gap.y, gap.z, facing.x, facing.y);
  Sensation sensation{std::sqrt(offset.squared_m2())};
  if (!character.has(world::kSenses)) return sensation;
  sensation.heard = character.senses.hearing.hears(offset, loudness);
  const perception::Sight& sight = character.senses.sight;
  sensation.seen = visible && (offset.ahead >= 0 || sees_behind(sight)) && sight.sees(offset) &&
                   !is_asleep(mind) && has_line_of_sight(town_.mesh, at, position);
  return sensation;
}

}  // namespace townsfolk::sim
