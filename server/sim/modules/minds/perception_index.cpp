#include "server/sim/modules/minds/perception_index.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "aoi/prefetch.h"
#include "server/sim/activity/activities.h"
#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

// Each place in the lists is at most this many ticks old, and the margin covers a run in that time.
constexpr proto::Tick kListedForTicks = 6;
constexpr float kListedMarginM = 1.5F;

bool sees_behind(const perception::Sight& sight) {
  return std::max(-sight.left_rad, sight.right_rad) > 90 * perception::kRadPerDegree;
}

}  // namespace

PerceptionIndex::PerceptionIndex(const Services& services, const MindPool& pool)
    : services_(services),
      pool_(pool),
      bounds_(plan_bounds(services.town.mesh)),
      lists_(make_lists(bounds_)) {
  for (const std::optional<world::Character>& character : pool.rules.characters) {
    if (!character || !character->has(world::kSenses)) continue;
    const auto& [sight, hearing] = character->senses;
    attention_m_ = std::max(attention_m_, character->attention_m);
    sight_m_ = std::max(sight_m_, sight.range_m);
    hearing_m_ = std::max({hearing_m_, hearing.sideways_m, hearing.ahead_m});
  }
}

aoi::Interest PerceptionIndex::make_lists(const aoi::Bounds& bounds) {
  return aoi::Interest::create({.bounds = bounds, .for_looks = true}).value();
}

void PerceptionIndex::add(const Mind& mind) {
  listings_.resize(pool_.all().size());
  listings_[pool_.index_of(mind)] = {mind.npc};
}

void PerceptionIndex::remove(const Mind& mind) {
  Listing& listing = listings_[pool_.index_of(mind)];
  if (listing.listed) bystanders_.remove({listing.at, listing.npc});
  listing = {};
  lists_.remove_entity(pool_.index_of(mind));
}

void PerceptionIndex::list(std::uint32_t index) {
  const Listing& listing = listings_[index];
  if (listing.listed) {
    // Every body is within the bounds, so none is refused.
    std::ignore = lists_.set_entity(index, listing.at.x, listing.at.z);
    spots_.push_back({listing.at, listing.npc});
  } else {
    lists_.remove_entity(index);
  }
}

void PerceptionIndex::commit() {
  lists_.step();
  bystanders_.rebuild(spots_);
  spots_.clear();
}

void PerceptionIndex::advance() {
  if (services_.town.tick % kListedForTicks == 0) catch_up();
}

void PerceptionIndex::catch_up() {
  const Town& town = services_.town;
  for (std::uint32_t index = 0; index < listings_.size(); ++index) {
    Listing& listing = listings_[index];
    listing.listed = listing.npc != proto::kNoNpc && !town.replicator.indoors(listing.npc);
    if (listing.listed) listing.at = town.position(listing.npc).position;
    list(index);
  }
  stranger_ids_.clear();
  for (const Ghost& ghost : town.ghosts) {
    spots_.push_back(
        {ghost.position, static_cast<NpcId>(town.roster.slot_count() + stranger_ids_.size())});
    stranger_ids_.push_back(ghost.id);
  }
  commit();
}

proto::NpcId PerceptionIndex::id_of(std::uint32_t bystander) const {
  const Roster& roster = services_.town.roster;
  return is_stranger(bystander) ? stranger_ids_[bystander - roster.slot_count()]
                                : roster.id_of(bystander);
}

void PerceptionIndex::find_candidates(glm::vec3 centre, float range_m, Candidates& found) const {
  const float reach_m = range_m + kListedMarginM;
  found.clear();
  lists_.look(std::clamp(centre.x, bounds_.min_x, bounds_.max_x),
              std::clamp(centre.z, bounds_.min_z, bounds_.max_z), reach_m, found);
  aoi::Node* kept = found.begin();
  for (const aoi::Node node : found) {
    const Listing& listing = listings_[node];
    const float dx = listing.at.x - centre.x;
    const float dz = listing.at.z - centre.z;
    if (dx * dx + dz * dz > reach_m * reach_m || !is_out(node)) continue;
    // The caller reads both next, and they lie far apart in memory.
    services_.town.crowd.prefetch(listing.npc);
    aoi::prefetch(&pool_.all()[node]);
    *kept++ = node;
  }
  found.end_at(kept);
  std::ranges::sort(found);
}

float PerceptionIndex::reach_m(bool visible, float loudness) const {
  return std::max(visible ? sight_m_ : 0, hearing_m_ * loudness);
}

bool PerceptionIndex::is_asleep(const Mind& mind) const {
  return services_.activities.is_at_row(mind.npc) && services_.agenda.row(mind.npc).sleeps;
}

Sensation PerceptionIndex::sense(const Mind& mind, glm::vec3 position, bool visible,
                                 float loudness) const {
  const world::Character& character = pool_.character(mind);
  const nav::GroundPoint at = services_.town.position(mind.npc);
  const glm::vec3 gap = position - at.position;
  const glm::vec2 facing = services_.town.crowd.facing(mind.npc);
  const perception::Offset offset =
      perception::in_own_frame(gap.x, gap.y, gap.z, facing.x, facing.y);
  Sensation sensation{std::sqrt(offset.squared_m2())};
  if (!character.has(world::kSenses)) return sensation;
  sensation.heard = character.senses.hearing.hears(offset, loudness);
  const perception::Sight& sight = character.senses.sight;
  sensation.seen = visible && (offset.ahead >= 0 || sees_behind(sight)) && sight.sees(offset) &&
                   !is_asleep(mind) && has_line_of_sight(services_.town.mesh, at, position);
  return sensation;
}

void PerceptionIndex::serialize_shared(StateStream& state) {
  if (state.reading()) {
    listings_.assign(pool_.all().size(), {});
    lists_ = make_lists(bounds_);
  }
  for (std::uint32_t index = 0; index < listings_.size(); ++index) {
    Listing& listing = listings_[index];
    state.fields(listing.listed);
    if (listing.listed) state.fields(listing.at);
    if (!state.reading()) continue;
    listing.npc = pool_.all()[index].npc;
    state.require(!listing.listed || (listing.npc != proto::kNoNpc && is_conceivable(listing.at)),
                  "where a mind was last seen");
    list(index);
  }
  if (state.reading()) commit();
}

}  // namespace townsfolk::sim
