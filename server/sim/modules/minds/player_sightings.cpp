#include "server/sim/modules/minds/player_sightings.h"

#include <algorithm>

#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

constexpr proto::Tick kPlayerLookTicks = 10;
// An NPC that is too far off to attend to a player notices the player less often.
constexpr proto::Tick kFarPlayerLookTicks = 4 * kPlayerLookTicks;
// A player this near has an NPC's attention even from behind.
constexpr float kVeryNearM = 3;

}  // namespace

void PlayerSightings::find_perceivers(const proto::PlaceAvatar& player,
                                      Perception::Candidates& candidates,
                                      std::vector<Sighting>& sightings) const {
  // With a level of detail, an NPC notes a player whom it does not attend to only if that is a foe.
  const bool notes_all = !pool_.has_level_of_detail();
  const float attention_m = std::max(perception_.attention_m(), kVeryNearM);
  float reach_m = perception_.reach_m(true, 1);
  if ((town_.tick + player.avatar) % kFarPlayerLookTicks != 0 ||
      !(notes_all || pool_.may_have_foes()))
    reach_m = std::min(reach_m, attention_m);
  perception_.find_candidates(player.position, reach_m, candidates);
  for (const Spot& candidate : candidates) {
    const Slot npc = candidate.slot;
    const Sensation sensation = perception_.sense(candidate, player.position, true, 1);
    if (!sensation.seen && !sensation.heard) continue;
    const bool attended =
        sensation.seen ? sensation.distance_m <= pool_.character(npc).attention_m
                       : sensation.distance_m <= kVeryNearM && !perception_.is_asleep(npc) &&
                             has_line_of_sight(town_.mesh, town_.position(npc), player.position);
    if (!attended && !notes_all && !sees_foe(npc, player, sensation)) continue;
    pool_.prefetch(npc);
    sightings.push_back({&player, npc, attended, sensation});
  }
}

bool PlayerSightings::sees_foe(Slot npc, const proto::PlaceAvatar& player,
                               Sensation sensation) const {
  return sensation.seen && pool_.summary(npc).may_have_foe &&
         acquaintances_.avoids(*pool_.find(npc), {kAboutPlayer, player.avatar});
}

void PlayerSightings::notice(const Sighting& sighting) {
  Mind& mind = *pool_.edit(sighting.npc);
  const memory::Subject who{kAboutPlayer, sighting.player->avatar};
  acquaintances_.perceive(mind, who, sighting.attended);
  if ((sighting.sensation.seen || sighting.attended) && acquaintances_.avoids(mind, who))
    responses_.meet_foe(mind, *sighting.player, sighting.sensation.distance_m);
}

void PlayerSightings::advance() {
  players_.clear();
  for (const auto& [id, avatar] : town_.avatars) {
    if (!avatar.spectator && (town_.tick + id) % kPlayerLookTicks == 0) players_.push_back(&avatar);
  }
  if (players_.empty()) return;
  sightings_.run<const proto::PlaceAvatar*>(players_, 4, [&](auto chunk, auto& sightings) {
    Perception::Candidates candidates;
    for (const proto::PlaceAvatar* player : chunk) find_perceivers(*player, candidates, sightings);
  });
  sightings_.for_each_result([&](const Sighting& sighting) { notice(sighting); });
}

}  // namespace townsfolk::sim
