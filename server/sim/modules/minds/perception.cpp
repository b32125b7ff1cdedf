#include "server/sim/modules/minds/perception.h"

#include <algorithm>
#include <cmath>

#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

perception::Offset offset_of(glm::vec3 gap, glm::vec2 facing) {
  return perception::in_own_frame(gap.x, gap.y, gap.z, facing.x, facing.y);
}

}  // namespace

Perception::Perception(const MindPool& pool, SpatialIndex& spatial, const Activities& activities,
                       const Agenda& agenda)
    : pool_(pool), town_(pool.town), spatial_(spatial), activities_(activities), agenda_(agenda) {
  for (const std::optional<world::Character>& character : pool.rules.characters) {
    if (!character || !character->has(world::kSenses)) continue;
    const auto& [sight, hearing] = character->senses;
    attention_m_ = std::max(attention_m_, character->attention_m);
    sight_m_ = std::max(sight_m_, sight.range_m);
    hearing_m_ = std::max({hearing_m_, hearing.sideways_m, hearing.ahead_m, hearing.up_m});
  }
}

void Perception::find_candidates(glm::vec3 centre, float range_m, Candidates& found) const {
  spatial_.find_npcs(centre, range_m, found);
  std::erase_if(found, [&](const Spot& spot) { return !pool_.holds(spot.slot); });
}

float Perception::reach_m(bool visible, float loudness) const {
  return std::max(visible ? sight_m_ : 0, hearing_m_ * loudness);
}

bool Perception::is_asleep(Slot npc) const {
  return activities_.is_at_row(npc) && agenda_.row(npc).sleeps;
}

Sensation Perception::sense(const Spot& perceiver, glm::vec3 position, bool visible,
                            float loudness) const {
  const Slot npc = perceiver.slot;
  const world::Character& character = pool_.character(npc);
  const perception::Offset offset =
      offset_of(position - perceiver.position, town_.crowd.facing(npc));
  Sensation sensation{std::sqrt(offset.squared_m2())};
  if (!character.has(world::kSenses)) return sensation;
  sensation.heard = character.senses.hearing.hears(offset, loudness);
  sensation.seen = visible && character.senses.sight.sees(offset) && !is_asleep(npc) &&
                   has_line_of_sight(town_.mesh, town_.position(npc), position);
  return sensation;
}

std::optional<Spot> Perception::nearest_seen(Slot npc) const {
  const world::Character& character = pool_.character(npc);
  const nav::GroundPoint here = town_.position(npc);
  const glm::vec2 facing = town_.crowd.facing(npc);
  std::optional<Spot> nearest;
  float least_m2 = character.attention_m * character.attention_m;
  const auto consider = [&](const Spot& other) {
    const perception::Offset offset = offset_of(other.position - here.position, facing);
    const float gap_m2 = offset.squared_m2();
    if (gap_m2 > least_m2 || (gap_m2 == least_m2 && nearest && other.slot >= nearest->slot) ||
        other.slot == npc || !character.senses.sight.sees(offset) ||
        (other.slot != kNoSlot && !pool_.holds(other.slot)))
      return;
    nearest = other;
    least_m2 = gap_m2;
  };
  const auto consider_all = [&](std::span<const nav::Located> others) {
    for (const auto& [position, agent] : others) consider({position, Slot(agent)});
  };
  // Most searches end in the NPC's own tile, or reach only as far as the nearest found there.
  consider_all(town_.crowd.locate_in_tile(npc, character.attention_m));
  // Nobody can tell if an unwatched NPC passes over somebody who is nearer, but in the next tile.
  if (!nearest || pool_.is_watched(npc)) {
    const float reach_m = std::sqrt(least_m2);
    consider_all(town_.crowd.locate_near(nav::xz(here.position), reach_m));
    if (!town_.ghosts.empty()) {
      spatial_.current(SpatialIndex::Group::kGhosts)
          .for_each_within(here.position, reach_m, consider);
    }
  }
  if (nearest && nearest->slot != kNoSlot) nearest->id = town_.roster.id_of(nearest->slot);
  if (!nearest || is_asleep(npc) || !has_line_of_sight(town_.mesh, here, nearest->position))
    return std::nullopt;
  return nearest;
}

}  // namespace townsfolk::sim
