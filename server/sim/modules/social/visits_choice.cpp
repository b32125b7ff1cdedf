// Chooses the place of a visit.
#include <algorithm>

#include "server/sim/activity/obstacles.h"
#include "server/sim/modules/social/visits.h"

namespace townsfolk::sim {

bool Visits::will_do(Slot npc, const Visit& visit, PlaceId place) const {
  return place != world::kNoPlace && !reservations_.is_closed(place) && !lines_.is_full(place) &&
         std::ranges::count(visit.tried, place) == 0 && !service_.keeps(npc, place);
}

// A place is passed over for a better one if it has no keeper or no room. So is the counter that
// the NPC has just left.
bool Visits::is_good(Slot npc, PlaceId place) const {
  constexpr float kJustLeftM = 3.5F;
  const world::PlaceKind& kind = town_.world.kind_of(place);
  if (!kind.has_room_for_keepers()) return kind.queue || reservations_.has_room(place);
  const glm::vec3 position = town_.world.places[place].ground.position;
  const bool is_elsewhere =
      town_.district && town_.district->layout.at(position) != town_.district->id;
  return (is_elsewhere || service_.has_keeper(place)) &&
         glm::distance(town_.crowd.coordinates(npc), position) > kind.radius_m + kJustLeftM;
}

PlaceId Visits::choose_place(Slot npc, const Visit& visit) {
  constexpr std::size_t kPlacesSeenMax = 16;
  // No place that is this much further than the nearest is better.
  constexpr float kDetourMaxM = 40;
  if (visit.tried.size() >= kPlacesSeenMax) return world::kNoPlace;
  const auto counter_of = [&](PlaceId place) {
    const PlaceId host = town_.world.host_of(place);
    const bool shares_counter =
        town_.world.kind_of(host).has_room_for_keepers() && town_.world.kind_of(host).queue;
    return shares_counter && !visit.is_for_row ? host : place;
  };
  if (world::is_own(visit.go)) {
    const PlaceId own = town_.roster.own_place(npc, visit.go);
    return own != world::kNoPlace && will_do(npc, visit, counter_of(own)) ? counter_of(own)
                                                                          : world::kNoPlace;
  }
  for (const proto::NpcId id : town_.roster.party_of(npc)) {
    const Visit* theirs = Slot(id) == npc ? nullptr : tasks_.find_top(Slot(id));
    if (theirs != nullptr && theirs->stage == Stage::kGoing && theirs->go == visit.go &&
        will_do(npc, visit, theirs->place))
      return theirs->place;
  }
  const world::Destination& among = town_.world.destinations[visit.go];
  world::PlaceIndex& unseen = candidates_.try_emplace(visit.go, among.index).first->second;
  const nav::GroundPoint from = town_.position(npc);
  const auto away_m = [&](PlaceId place) {
    return glm::distance(from.position, town_.world.places[place].ground.position);
  };
  std::vector<PlaceId> seen;
  PlaceId chosen = world::kNoPlace;
  while (seen.size() < kPlacesSeenMax) {
    const PlaceId next = town_.places.nearest_open(
        npc, among, unseen, from,
        unseen.nearest_open(nav::xz(from.position), town_.mesh.component(from.polygon)));
    if (next == world::kNoPlace ||
        (chosen != world::kNoPlace && away_m(next) > away_m(chosen) + kDetourMaxM))
      break;
    unseen.set_open(seen.emplace_back(next), false);
    const PlaceId place = counter_of(next);
    if (!will_do(npc, visit, place) || !may_reach_place(town_, npc, place)) continue;
    const bool is_best = is_good(npc, place);
    if (is_best || chosen == world::kNoPlace) chosen = place;
    if (is_best) break;
  }
  for (const PlaceId place : seen) unseen.set_open(place, true);
  return chosen;
}

}  // namespace townsfolk::sim
