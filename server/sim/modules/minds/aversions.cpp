#include "server/sim/modules/minds/aversions.h"

#include <fmt/core.h>

#include <string>

#include "server/sim/activity/activities.h"

namespace townsfolk::sim {

void Aversions::review(const Mind& mind) {
  if (memories_.avoids_any_place(mind)) wary_[mind.npc].cleared = world::kNoPlace;
}

void Aversions::find_no_way(Mind& mind, PlaceId place) {
  const glm::vec3 at = services_.town.world.places[place].ground.position;
  memories_.fix(mind, path_topic(place),
                bytes_of(Report{at.x, at.z, static_cast<float>(services_.town.elapsed_game_s())}));
  review(mind);
}

bool Aversions::is_waiting(NpcId npc) const {
  const auto found = wary_.find(npc);
  return found != wary_.end() && found->second.avoided != world::kNoPlace &&
         services_.activities.borrower_of(npc) == Borrower::kConversation;
}

void Aversions::stop_waiting(NpcId npc) {
  if (const auto found = wary_.find(npc); found != wary_.end()) found->second = {};
}

void Aversions::turn_aside(const Mind& mind, Wary& wary, PlaceId place,
                           const memory::Cell& reason) {
  Town& town = services_.town;
  const NpcId npc = mind.npc;
  const std::string why = reason.kind == memory::Kind::kPath
                              ? "a blocked way"
                              : memories_.name_of(reason.topic().subject);
  if (town.recording)
    town.note(npc, "place_avoided", {{"place", town.world.places[place].name}, {"cause", why}});
  const world::DestinationId go = services_.agenda.row(npc).go;
  const auto will_do = [&](PlaceId other) {
    return memories_.reason_to_avoid(mind, other) == nullptr;
  };
  services_.seats.release(npc);
  if (services_.seats.claim_if(npc, go, town.position(npc), will_do))
    return services_.activities.return_to_row(npc);

  const PlaceId home = town.roster.home(npc);
  const bool goes_home = home != world::kNoPlace && will_do(home) &&
                         town.crowd.may_reach(town.position(npc), town.world.places[home].ground);
  services_.activities.borrow(npc, {.borrower = Borrower::kConversation,
                                    .place = goes_home ? home : world::kNoPlace,
                                    .activity = pool_.rules.waiting_activity,
                                    .status = fmt::format("keeping away from {}, because of {}",
                                                          town.world.places[place].name, why)});
  wary = {.avoided = place, .turn = services_.agenda.turn(npc)};
}

bool Aversions::check_row(const Mind& mind, Wary& wary) {
  const PlaceId place = services_.seats.seat_of(mind.npc);
  const memory::Cell* reason = memories_.reason_to_avoid(mind, place);
  if (reason != nullptr) {
    turn_aside(mind, wary, place, *reason);
    return true;
  }
  wary.cleared = place;
  return memories_.avoids_any_place(mind);
}

void Aversions::check_wait(const Mind& mind, Wary& wary) {
  if (services_.agenda.turn(mind.npc) == wary.turn &&
      memories_.reason_to_avoid(mind, wary.avoided) != nullptr)
    return;
  wary = {};
  services_.activities.give_back(mind.npc, Borrower::kConversation);
}

void Aversions::advance() {
  const Activities& errands = services_.activities;
  for (auto entry = wary_.begin(); entry != wary_.end();) {
    auto& [npc, wary] = *entry;
    if (wary.avoided != world::kNoPlace &&
        (services_.town.tick + npc) % proto::kTicksPerSecond == 0) {
      if (errands.borrower_of(npc) == Borrower::kConversation) {
        check_wait(*pool_.find(npc), wary);
      } else {
        wary = {};
      }
    }
    const bool in_doubt = services_.seats.seat_of(npc) != wary.cleared &&
                          (errands.is_travelling(npc) || errands.is_at_row(npc)) &&
                          errands.may_borrow(npc, Borrower::kConversation);
    entry = in_doubt && !check_row(*pool_.find(npc), wary) ? wary_.erase(entry) : std::next(entry);
  }
}

void Aversions::serialize_shared(StateStream& state) {
  state.fields(wary_);
  for (const auto& [npc, wary] : wary_) check_what_was_read(npc, state);
}

void Aversions::carry_traveller(NpcId npc, StateStream& state) {
  if (!state.value(wary_.contains(npc))) return;
  state.fields(wary_[npc]);
  check_what_was_read(npc, state);
}

void Aversions::check_what_was_read(NpcId npc, const StateStream& state) const {
  const PlaceId avoided = wary_.at(npc).avoided;
  state.require(pool_.holds(npc) &&
                    (avoided == world::kNoPlace || avoided < services_.town.world.places.size()),
                "a place that is avoided");
}

}  // namespace townsfolk::sim
