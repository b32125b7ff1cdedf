#include "server/sim/modules/minds/glances.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "aoi/prefetch.h"
#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kGlancesPerChunk = 128;
// A walker does not lean towards a wall that is this near.
constexpr float kSwayRoomM = 3;
// An NPC first looks only this far. In a crowd, where a full look costs most, that is nearly always
// enough.
constexpr float kFirstLookM = 3;

void prefetch_spots(std::span<const Spot> run) {
  constexpr std::size_t kSpotsPerCacheLine = 64 / sizeof(Spot);
  for (std::size_t i = 0; i < run.size(); i += kSpotsPerCacheLine) aoi::prefetch(&run[i]);
}

}  // namespace

void Glances::fade(Mind& mind, std::vector<Deferred>& deferred) {
  using enum Deferred::Kind;
  const std::uint32_t index = pool_.index_of(mind);
  moods_.follow_activity(mind);
  mind.working.drop_expired(pool_.tick(), pool_.rules.memory.stages);
  if (mind.long_term.next_forgetting_s() <= town_.elapsed_game_s()) {
    std::vector<memory::Topic> forgotten;
    mind.long_term.forget_faded(town_.elapsed_game_s(), pool_.character(mind).store, forgotten);
    for (const memory::Topic topic : forgotten) deferred.push_back({kForgot, index, 0, topic});
  }
  if (mind.feelings.empty() && mind.shown.emotion == 0) return;
  moods_.end_faded_expression(mind);
  mind.feelings.drop_faded(pool_.tick());
  if (moods_.is_shown_stale(mind)) deferred.push_back({kShow, index});
  if (pool_.rules.contagion > 0 && !town_.entities.indoors(mind.npc) &&
      mind.feelings.intensity(emotion::kFear, pool_.tick()) >= pool_.rules.contagious_above) {
    deferred.push_back({kPanic, index});
  }
}

void Glances::sway(Mind& mind) {
  const world::Clouds& clouds = pool_.rules.clouds;
  const bool walks = town_.crowd.state(mind.npc) == nav::MoveState::kWalking;
  const std::uint64_t own_tick = town_.tick + scramble(mind.id) % clouds.walk_ticks;
  float tangent = mind.sway;
  if (own_tick % clouds.walk_ticks < pool_.rules.glance_ticks) {
    constexpr std::uint64_t kUse = purpose("sway");
    Random random = pool_.random(mind, kUse);
    tangent = std::tan(pool_.draw(clouds.walk_degrees, random) * perception::kRadPerDegree);
  }
  if (walks && tangent != 0) {
    const nav::GroundPoint at = town_.position(mind.npc);
    const glm::vec2 facing = town_.crowd.facing(mind.npc);
    const glm::vec2 ahead =
        nav::xz(at.position) + (facing + glm::vec2(-facing.y, facing.x) * tangent) * kSwayRoomM;
    if (town_.mesh.trace(at, ahead).blocked) tangent = 0;
  }
  if (std::exchange(mind.sway, tangent) != tangent) town_.crowd.deflect(mind.npc, tangent);
}

// It uses the positions that the index last listed, so that no other body is fetched from memory.
const Spot* Glances::nearest_seen(const Mind& mind) const {
  const world::Character& character = pool_.character(mind);
  const perception::Sight& sight = character.senses.sight;
  // Most bystanders are outside a wedge a little wider than the NPC's sight, and need no exact
  // test.
  const float least_cosine = std::cos(std::max(-sight.left_rad, sight.right_rad)) - 0.01F;
  const float least_signed_square = least_cosine * std::abs(least_cosine);
  const nav::GroundPoint here = town_.position(mind.npc);
  const glm::vec3 at = here.position;
  const glm::vec2 facing = town_.crowd.facing(mind.npc);
  const Spot* nearest = nullptr;
  for (const float range_m :
       {std::min(kFirstLookM, character.attention_m), character.attention_m}) {
    float least_m2 = range_m * range_m;
    perception_index_.bystanders().for_each_run(at, range_m, [&](std::span<const Spot> run) {
      for (const Spot& other : run) {
        const glm::vec3 gap = other.position - at;
        const perception::Offset offset =
            perception::in_own_frame(gap.x, gap.y, gap.z, facing.x, facing.y);
        const float distance_m2 = offset.squared_m2();
        const float flat_m2 = offset.right * offset.right + offset.ahead * offset.ahead;
        // Both tests are folded into one branch, which is nearly always taken.
        const float outside_m2 =
            least_signed_square * flat_m2 - offset.ahead * std::abs(offset.ahead);
        if (std::max(distance_m2 - least_m2, outside_m2) > 0 || other.slot == mind.npc) continue;
        if (distance_m2 == least_m2 && nearest != nullptr && other.slot > nearest->slot) continue;
        if (!sight.sees(offset) || perception_index_.has_left(other)) continue;
        nearest = &other;
        least_m2 = distance_m2;
      }
    });
    if (nearest != nullptr) break;
  }
  const bool seen = nearest != nullptr && has_line_of_sight(town_.mesh, here, nearest->position);
  return seen ? nearest : nullptr;
}

void Glances::glance(Mind& mind, std::vector<Deferred>& deferred) {
  using enum Deferred::Kind;
  if (mind.npc == kNoSlot) return;
  fade(mind, deferred);
  if (town_.entities.indoors(mind.npc)) return;
  const std::uint32_t index = pool_.index_of(mind);
  const world::Character& character = pool_.character(mind);
  if (character.has(world::kSway)) sway(mind);

  const bool has_mission = !mind.long_term.of_kind(memory::Kind::kMission).empty();
  const std::optional<emotion::Motive> urge = moods_.urge(mind);
  if ((has_mission || urge) && errands_.may_start(mind.npc)) {
    deferred.push_back({has_mission ? kResume : kUrge, index, urge.value_or(emotion::kHunger)});
  }

  if (!character.has(world::kSenses)) return;
  const Spot* other = nearest_seen(mind);
  if (other == nullptr || perception_index_.is_asleep(mind)) return;
  // An NPC that has just crossed a border may still be listed as a ghost too.
  if (other->id != mind.id) acquaintances_.perceive(mind, {kAboutNpc, other->id}, true);
  if (other->slot == kNoSlot) return;
  if (conversations_.wants_to_talk(mind)) deferred.push_back({kTalk, index, other->slot.index()});
}

void Glances::apply(const Deferred& action) {
  Mind& mind = pool_.all()[action.mind];
  switch (action.kind) {
    case Deferred::Kind::kForgot:
      if (!town_.recording) return;
      return town_.note(
          mind.npc, "forgot",
          {{"kind", std::string(memory::kKindNames[static_cast<std::size_t>(action.topic.kind)])},
           {"about", subject_name(town_, action.topic.subject)}});
    case Deferred::Kind::kShow:
      return moods_.show(mind);
    case Deferred::Kind::kPanic:
      stimuli_.emit(
          {.kind = pool_.rules.built_in.panic,
           .position = town_.position(mind.npc).position,
           .actor = {kAboutNpc, mind.id},
           .share = pool_.rules.contagion * mind.feelings.intensity(emotion::kFear, pool_.tick())});
      return;
    case Deferred::Kind::kResume:
      return errands_.resume_mission(mind);
    case Deferred::Kind::kUrge:
      return errands_.follow_urge(mind, static_cast<emotion::Motive>(action.other));
    case Deferred::Kind::kTalk:
      if (town_.entities.indoors(Slot(action.other))) return;
      return conversations_.propose(mind, *pool_.find(Slot(action.other)));
  }
}

void Glances::advance() {
  const std::size_t shares = pool_.rules.glance_ticks;
  const std::size_t share = town_.tick % shares;
  const std::size_t first = pool_.all().size() * share / shares;
  due_.resize(pool_.all().size() * (share + 1) / shares - first);
  std::iota(due_.begin(), due_.end(), first);
  deferred_.run<std::uint32_t>(due_, kGlancesPerChunk, [&](auto chunk, auto& deferred) {
    const auto fetch = [&](std::uint32_t index) {
      const Slot npc = pool_.all()[index].npc;
      if (npc == kNoSlot || town_.entities.indoors(npc)) return;
      perception_index_.bystanders().for_each_run(town_.crowd.coordinates(npc), kFirstLookM,
                                                  prefetch_spots);
    };
    for_each_fetched(chunk, fetch,
                     [&](std::uint32_t index) { glance(pool_.all()[index], deferred); });
  });
  deferred_.for_each_result([&](const Deferred& action) { apply(action); });
}

}  // namespace townsfolk::sim
