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
                                      PerceptionIndex::Candidates& candidates,
                                      std::vector<Sighting>& sightings) const {
  float reach_m = perception_index_.reach_m(true, 1);
  if ((town_.tick + player.avatar) % kFarPlayerLookTicks != 0)
    reach_m = std::min(reach_m, std::max(perception_index_.attention_m(), kVeryNearM));
  perception_index_.find_candidates(player.position, reach_m, candidates);
  for (const std::uint32_t candidate : candidates) {
    const Sensation sensation =
        perception_index_.sense(pool_.all()[candidate], player.position, true, 1);
    if (sensation.seen || sensation.heard) sightings.push_back({&player, candidate, sensation});
  }
}

void PlayerSightings::notice(const Sighting& sighting) {
  Mind& mind = pool_.all()[sighting.mind];
  const auto& [distance_m, seen, heard] = sighting.sensation;
  const memory::Subject who{kAboutPlayer, sighting.player->avatar};
  const bool attended =
      seen ? distance_m <= pool_.character(mind).attention_m
           : distance_m <= kVeryNearM && !perception_index_.is_asleep(mind) &&
                 has_line_of_sight(town_.mesh, town_.position(mind.npc), sighting.player->position);
  acquaintances_.perceive(mind, who, attended);
  if ((seen || attended) && acquaintances_.avoids(mind, who))
    responses_.meet_foe(mind, *sighting.player, distance_m);
}

void PlayerSightings::advance() {
  players_.clear();
  for (const auto& [id, avatar] : town_.avatars) {
    if (!avatar.spectator && (town_.tick + id) % kPlayerLookTicks == 0) players_.push_back(&avatar);
  }
  if (players_.empty()) return;
  sightings_.run<const proto::PlaceAvatar*>(players_, 4, [&](auto chunk, auto& sightings) {
    PerceptionIndex::Candidates candidates;
    for (const proto::PlaceAvatar* player : chunk) find_perceivers(*player, candidates, sightings);
  });
  sightings_.for_each_result([&](const Sighting& sighting) { notice(sighting); });
}

}  // namespace townsfolk::sim
