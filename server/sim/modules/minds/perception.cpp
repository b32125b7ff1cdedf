#include "server/sim/modules/minds/perception.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "server/sim/activity/activities.h"
#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kGlancesPerChunk = 128;
constexpr proto::Tick kPlayerLookTicks = 10;
// Those who are too far off to attend to a player notice it less often.
constexpr proto::Tick kFarPlayerLookTicks = 4 * kPlayerLookTicks;
// A player this near has an NPC's attention even from behind.
constexpr float kAtElbowM = 3;
// A walker does not lean towards a wall that is this near.
constexpr float kSwayRoomM = 3;
// In a throng, where a full look costs most, somebody is nearly always this near.
constexpr float kFirstLookM = 3;

}  // namespace

void Perception::look_within(Mind& mind, std::vector<Impulse>& impulses) {
  using enum Impulse::Kind;
  const std::uint32_t index = pool_.index_of(mind);
  parts_.moods.follow_activity(mind);
  mind.working.drop_expired(pool_.tick(), pool_.rules.memory.stages);
  if (mind.long_term.next_forgetting_s() <= town_.elapsed_game_s()) {
    std::vector<memory::Topic> forgotten;
    mind.long_term.forget_faded(town_.elapsed_game_s(), forgotten);
    for (const memory::Topic topic : forgotten) impulses.push_back({kForgot, index, 0, topic});
  }
  if (mind.feelings.empty() && mind.shown.emotion == 0) return;
  parts_.moods.end_outlived_expression(mind);
  mind.feelings.drop_faded(pool_.tick());
  if (parts_.moods.is_shown_stale(mind)) impulses.push_back({kShow, index});
  if (pool_.rules.contagion > 0 && !town_.replicator.indoors(mind.npc) &&
      mind.feelings.intensity(emotion::kFear, pool_.tick()) >= pool_.rules.contagious_above) {
    impulses.push_back({kPanic, index});
  }
}

void Perception::sway(Mind& mind) {
  const world::Clouds& clouds = pool_.rules.clouds;
  const bool walks = town_.crowd.state(mind.npc) == nav::MoveState::kWalking;
  const std::uint64_t own_tick = town_.tick + scramble(mind.id) % clouds.walk_ticks;
  float tangent = mind.sway;
  if (own_tick % clouds.walk_ticks < pool_.rules.glance_ticks) {
    constexpr std::uint64_t kUse = purpose("sway");
    Random random = pool_.draw(mind, kUse);
    tangent = std::tan(pool_.vary(clouds.walk_degrees, random) * perception::kRadPerDegree);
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

// Others are taken where they were last listed, so that no other body is fetched from memory.
std::optional<NpcId> Perception::nearest_seen(const Mind& mind) const {
  const world::Character& character = pool_.character(mind);
  const perception::Sight& sight = character.senses.sight;
  // A wedge a little wider than its sight, which spares most the exact test.
  const float least_cosine = std::cos(std::max(-sight.left_rad, sight.right_rad)) - 0.01F;
  const float least_signed_square = least_cosine * std::abs(least_cosine);
  const nav::GroundPoint here = town_.position(mind.npc);
  const glm::vec3 at = here.position;
  const glm::vec2 facing = town_.crowd.facing(mind.npc);
  const Bystanders::Spot* nearest = nullptr;
  for (const float range_m :
       {std::min(kFirstLookM, character.attention_m), character.attention_m}) {
    float least_m2 = range_m * range_m;
    parts_.perception_index.bystanders().for_each_near(
        at, range_m, [&](const Bystanders::Spot& other) {
          const perception::Offset offset = perception::in_own_frame(
              other.at.x - at.x, other.at.y - at.y, other.at.z - at.z, facing.x, facing.y);
          const float distance_m2 = offset.squared_m2();
          const float flat_m2 = offset.right * offset.right + offset.ahead * offset.ahead;
          // Both tests are folded into one branch, which is nearly always taken.
          const float outside_m2 =
              least_signed_square * flat_m2 - offset.ahead * std::abs(offset.ahead);
          if (std::max(distance_m2 - least_m2, outside_m2) > 0 || other.npc == mind.npc) return;
          if (distance_m2 == least_m2 && nearest != nullptr && other.npc > nearest->npc) return;
          if (!sight.sees(offset)) return;
          nearest = &other;
          least_m2 = distance_m2;
        });
    if (nearest != nullptr) break;
  }
  if (nearest == nullptr || !has_line_of_sight(town_.mesh, here, nearest->at)) return std::nullopt;
  return nearest->npc;
}

void Perception::glance(Mind& mind, std::vector<Impulse>& impulses) {
  using enum Impulse::Kind;
  if (mind.npc == proto::kNoNpc) return;
  look_within(mind, impulses);
  if (town_.replicator.indoors(mind.npc)) return;
  const std::uint32_t index = pool_.index_of(mind);
  const world::Character& character = pool_.character(mind);
  if (character.has(world::kSway)) sway(mind);

  bool has_mission = false;
  mind.long_term.for_each_of(memory::Kind::kMission,
                             [&](const memory::Cell&) { has_mission = true; });
  const std::optional<emotion::Motive> urge = parts_.moods.urge(mind);
  if ((has_mission || urge) && parts_.services.activities.may_borrow(mind.npc, Borrower::kMotive)) {
    impulses.push_back({has_mission ? kResume : kUrge, index, urge.value_or(emotion::kHunger)});
  }

  if (!character.has(world::kSenses)) return;
  const std::optional<NpcId> other = nearest_seen(mind);
  if (!other || parts_.perception_index.is_asleep(mind)) return;
  // One who has just crossed a border may still be listed on the far side too.
  const proto::NpcId id = parts_.perception_index.id_of(*other);
  if (id != mind.id) parts_.memories.perceive(mind, {kAboutNpc, id}, true);
  if (parts_.perception_index.is_stranger(*other)) return;
  if (parts_.conversations.wants_to_talk(mind)) impulses.push_back({kTalk, index, *other});
}

void Perception::act_on(const Impulse& impulse) {
  Mind& mind = pool_.all()[impulse.mind];
  switch (impulse.kind) {
    case Impulse::Kind::kForgot:
      if (!town_.recording) return;
      return town_.note(
          mind.npc, "forgot",
          {{"kind", std::string(memory::kKindNames[static_cast<std::size_t>(impulse.topic.kind)])},
           {"about", parts_.memories.name_of(impulse.topic.subject)}});
    case Impulse::Kind::kShow:
      return parts_.moods.show(mind);
    case Impulse::Kind::kPanic:
      parts_.stimuli.emit(
          {.kind = world::kPanicStimulus,
           .position = town_.position(mind.npc).position,
           .actor = {kAboutNpc, mind.id},
           .share = pool_.rules.contagion * mind.feelings.intensity(emotion::kFear, pool_.tick())});
      return;
    case Impulse::Kind::kResume:
      return parts_.errands.resume(mind);
    case Impulse::Kind::kUrge:
      return parts_.errands.follow_urge(mind, static_cast<emotion::Motive>(impulse.other));
    case Impulse::Kind::kTalk:
      if (town_.replicator.indoors(impulse.other)) return;
      return parts_.conversations.propose(mind, *pool_.find(impulse.other));
  }
}

void Perception::notice(const PlayerSighting& sighting) {
  Mind& mind = pool_.all()[sighting.mind];
  const auto& [distance_m, seen, heard] = sighting.sensation;
  const memory::Subject who{kAboutPlayer, sighting.player->avatar};
  const bool attended =
      seen ? distance_m <= pool_.character(mind).attention_m
           : distance_m <= kAtElbowM && !parts_.perception_index.is_asleep(mind) &&
                 has_line_of_sight(town_.mesh, town_.position(mind.npc), sighting.player->position);
  parts_.memories.perceive(mind, who, attended);
  if ((seen || attended) && parts_.memories.avoids(mind, who))
    parts_.stimuli.meet_foe(mind, sighting.player->position, distance_m);
}

void Perception::look_for_players() {
  players_.clear();
  for (const auto& [id, avatar] : town_.avatars) {
    if (!avatar.spectator && (town_.tick + id) % kPlayerLookTicks == 0) players_.push_back(&avatar);
  }
  if (players_.empty()) return;
  const PerceptionIndex& perception_index = parts_.perception_index;
  sightings_.run<const proto::PlaceAvatar*>(players_, 4, [&](auto chunk, auto& sightings) {
    PerceptionIndex::Candidates candidates;
    for (const proto::PlaceAvatar* player : chunk) {
      const bool from_afar = (town_.tick + player->avatar) % kFarPlayerLookTicks == 0;
      const float reach_m = perception_index.reach_m(true, 1);
      perception_index.find_candidates(
          player->position,
          from_afar ? reach_m
                    : std::min(reach_m, std::max(perception_index.attention_m(), kAtElbowM)),
          candidates);
      for (const aoi::Node candidate : candidates) {
        const Sensation sensation =
            perception_index.sense(pool_.all()[candidate], player->position, true, 1);
        if (sensation.seen || sensation.heard)
          sightings.push_back({player, static_cast<std::uint32_t>(candidate), sensation});
      }
    }
  });
  sightings_.for_each_result([&](const PlayerSighting& sighting) { notice(sighting); });
}

void Perception::advance() {
  const std::size_t shares = pool_.rules.glance_ticks;
  const std::size_t share = town_.tick % shares;
  const std::size_t first = pool_.all().size() * share / shares;
  due_.resize(pool_.all().size() * (share + 1) / shares - first);
  std::iota(due_.begin(), due_.end(), first);
  impulses_.run<std::uint32_t>(due_, kGlancesPerChunk, [&](auto chunk, auto& impulses) {
    const auto fetch = [&](std::uint32_t index) {
      const NpcId npc = pool_.all()[index].npc;
      if (parts_.perception_index.is_out(index))
        parts_.perception_index.bystanders().prefetch(town_.position(npc).position, kFirstLookM);
    };
    for_each_fetched(chunk, fetch,
                     [&](std::uint32_t index) { glance(pool_.all()[index], impulses); });
  });
  impulses_.for_each_result([&](const Impulse& impulse) { act_on(impulse); });
  look_for_players();
}

}  // namespace townsfolk::sim
