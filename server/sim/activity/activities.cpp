#include "server/sim/activity/activities.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace townsfolk::sim {

using Kind = TraceEvent::Kind;

Activities::Activities(Town& town, Agenda& agenda, Seats& seats, BehaviourTrees& trees,
                       Shows& shows, Nearby& nearby)
    : town_(town),
      agenda_(agenda),
      seats_(seats),
      trees_(trees),
      shows_(shows),
      nearby_(nearby),
      steps_(town.roster.slot_count(), Step::kBetween),
      arrived_(town.roster.slot_count()) {}

void Activities::start() {
  const std::vector<NpcId> npcs = town_.roster.living();
  find_room(npcs, Travel::kAtOnce);
  // The crowd starts only so many walks in a step. Drawing the others' strolls any sooner would
  // only lengthen the first tick.
  std::size_t strollers = 0;
  for (const NpcId npc : npcs) {
    if (!trees_.has_tree(npc)) continue;
    if (town_.world.templates[agenda_.row(npc).activity.tree] != "stroll") continue;
    const auto batch = static_cast<proto::Tick>(strollers++ / nav::kNewWalksPerStep);
    if (batch > 0) trees_.postpone(npc, town_.tick + 1 + batch);
  }
}

void Activities::add(NpcId npc, bool in_place) {
  agenda_.start(npc);
  arrived_[npc] = false;
  find_room({&npc, 1}, in_place ? Travel::kOnFoot : Travel::kAtOnce);
}

void Activities::remove(NpcId npc) {
  lose_detour(npc);
  drop(npc, agenda_.row(npc));
  agenda_.remove(npc);
  seats_.release(npc);
  shows_.forget(npc);
  find_room({}, Travel::kOnFoot);
}

void Activities::change_schedule(NpcId npc, std::shared_ptr<const world::Schedule> schedule) {
  const world::Row ended = agenda_.row(npc);
  agenda_.start(npc, std::move(schedule));
  const world::Row& row = agenda_.row(npc);
  if (row.go == ended.go && row.activity == ended.activity && !is_stranded(npc)) return;
  arrived_[npc] = false;
  if (!is_borrowed(npc)) drop(npc, ended);
  find_room({&npc, 1}, town_.tick == 0 ? Travel::kAtOnce : Travel::kOnFoot);
}

bool Activities::sleeps_indoors(NpcId npc, PlaceId place) const {
  return town_.world.kind_of(place).indoors && agenda_.row(npc).sleeps;
}

Random Activities::draw(NpcId npc) const {
  constexpr std::uint64_t kUse = purpose("errands");
  return {town_.world.seed, town_.roster.id_of(npc), kUse, static_cast<std::uint64_t>(town_.tick)};
}

void Activities::record(Kind kind, NpcId npc, const world::Row& row) {
  town_.record({kind, npc, town_.stations.place(npc), row.activity.tree});
}

void Activities::drop(NpcId npc, const world::Row& row) {
  const PlaceId place = town_.stations.place(npc);
  const Step step = std::exchange(steps_[npc], Step::kBetween);
  if (step == Step::kWaiting) record(Kind::kWaitingEnded, npc, row);
  if (step == Step::kActive || step == Step::kWatching) {
    const behaviour::TreeId activity =
        step == Step::kActive ? row.activity.tree : town_.world.kind_of(place).event->invite.tree;
    end_activity(npc, activity);
    if (step == Step::kActive && shows_.is_performance(place, activity)) {
      shows_.set_performing(npc, place, false);
    }
  }
  if (step == Step::kGoingToSlot || step == Step::kWatching) shows_.leave(npc);
  if (step >= Step::kOnDetourWay) drop_detour(npc, step);
}

void Activities::end_activity(NpcId npc, behaviour::TreeId activity) {
  const PlaceId place = town_.stations.place(npc);
  // A fault has ended it already.
  if (town_.replicator.doing(npc).activity == 0) return;
  trees_.stop(npc);
  town_.replicator.set_activity(npc, 0, town_.tick);
  town_.record({Kind::kActivityEnded, npc, place, activity});
}

void Activities::begin_rows(std::span<const Agenda::Change> changes) {
  std::vector<NpcId> npcs;
  for (const auto& [npc, ended] : changes) {
    if (!arrived_[npc]) {
      PlaceId place = seats_.seat_of(npc);
      if (place == world::kNoPlace)
        place = town_.roster.nearest_place(npc, ended->go, town_.position(npc));
      town_.record({Kind::kRowMissed, npc, place, ended->activity.tree});
      town_.decide(npc, Decision::Kind::kGaveUp, place, ended->activity.tree);
    }
    arrived_[npc] = false;
    if (!is_borrowed(npc)) drop(npc, *ended);
    npcs.push_back(npc);
  }
  find_room(npcs, Travel::kOnFoot);
}

void Activities::skip_to_rows(std::span<const Agenda::Change> changes) {
  std::vector<NpcId> npcs;
  for (const auto& [npc, ended] : changes) {
    arrived_[npc] = false;
    npcs.push_back(npc);
    if (borrower_of(npc) == Borrower::kDirector) continue;
    lose_detour(npc);
    drop(npc, *ended);
  }
  for (NpcId npc = 0; npc < steps_.size(); ++npc) {
    if (!is_spectator(npc) && (!is_borrowed(npc) || borrower_of(npc) == Borrower::kDirector))
      continue;
    lose_detour(npc);
    drop(npc, agenda_.row(npc));
    npcs.push_back(npc);
  }
  find_room(npcs, Travel::kAtOnce);
}

// Everyone lets go before anyone claims, so that a change of shift hands each seat straight on.
void Activities::find_room(std::span<const NpcId> npcs, Travel travel) {
  for (const NpcId npc : npcs) {
    if (!seats_.suits(npc, agenda_.row(npc).go)) seats_.release(npc);
  }
  for (const NpcId npc : seats_.serve_queues()) {
    town_.decide(npc, Decision::Kind::kGotRoom, seats_.seat_of(npc));
    if (is_borrowed(npc)) continue;
    drop(npc, agenda_.row(npc));
    set_out(npc, travel);
  }
  for (const NpcId npc : npcs) {
    if (seats_.seat_of(npc) != world::kNoPlace) continue;
    // After a skip in time, the nearest place is judged from home, as it is at the start.
    const PlaceId home = town_.roster.home(npc);
    const bool from_home = travel == Travel::kAtOnce && home != world::kNoPlace;
    seats_.claim(npc, agenda_.row(npc).go,
                 from_home ? town_.world.places[home].ground : town_.position(npc));
  }
  for (const NpcId npc : npcs) {
    if (!is_borrowed(npc)) set_out(npc, travel);
  }
}

nav::GroundPoint Activities::choose_post(NpcId npc, PlaceId place, Travel travel) const {
  const world::PlaceKind& kind = town_.world.kind_of(place);
  const nav::GroundPoint& centre = town_.world.places[place].ground;
  if (sleeps_indoors(npc, place)) return centre;
  if (!kind.route.empty() && travel == Travel::kOnFoot) {
    return town_.stations.entrance(place, town_.position(npc), 1).point;
  }
  Random random = draw(npc);
  const nav::GroundPoint spot =
      town_.stations.spot_clear_of_stages(place, town_.position(npc), random).point;
  // A few who walk to a small place spread out as they meet. Many, or those put there, cannot.
  const std::uint32_t company =
      seats_.occupants(place) / std::max<std::size_t>(1, kind.route.size());
  const float throng_m = throng_radius_m(company);
  const bool spreads_out = travel == Travel::kOnFoot && !town_.stations.is_crowded(place, company);
  if (spreads_out || throng_m <= kind.radius_m) return spot;
  return town_.stations.spot_in_throng(place, throng_m, random);
}

void Activities::set_out(NpcId npc, Travel travel) {
  const PlaceId place = seats_.seat_of(npc);
  if (place == world::kNoPlace) {
    wait_for_room(npc, travel);
    return;
  }
  const nav::GroundPoint post = choose_post(npc, place, travel);
  town_.stations.set(npc, place, post, seats_.occupants(place));
  if (travel == Travel::kAtOnce) {
    jump_to(npc, post);
    town_.decide(npc, Decision::Kind::kPlaced, place, agenda_.row(npc).activity.tree);
    start_row(npc, 0);
    return;
  }
  const nav::GroundPoint& from = town_.position(npc);
  const nav::Goal goal = sleeps_indoors(npc, place)
                             ? town_.stations.door(place)
                             : town_.stations.entrance(place, from, seats_.occupants(place));
  if (nav::distance_between(from.position, goal.point.position) <= goal.arrive_m &&
      town_.crowd.can_walk_straight(from, goal.point)) {
    town_.crowd.stop(npc);
    start_row(npc, agenda_.late_s(npc));
    return;
  }
  set_indoors(npc, false);
  const bool goes_to_post =
      !sleeps_indoors(npc, place) && town_.stations.is_crowded(place, seats_.occupants(place));
  town_.crowd.go(npc, goes_to_post ? town_.stations.post(npc) : goal);
  steps_[npc] = Step::kTravelling;
  town_.decide(npc, Decision::Kind::kSetOut, place, agenda_.row(npc).activity.tree);
}

void Activities::wait_for_room(NpcId npc, Travel travel) {
  const world::Row& row = agenda_.row(npc);
  const PlaceId place = town_.roster.nearest_place(npc, row.go, town_.position(npc));
  Random random = draw(npc);
  const nav::Goal goal = town_.stations.waiting_spot(place, town_.position(npc), random);
  town_.stations.set(npc, place, goal.point);
  set_indoors(npc, false);
  if (travel == Travel::kAtOnce) {
    jump_to(npc, goal.point);
  } else {
    town_.crowd.go(npc, goal);
  }
  steps_[npc] = Step::kWaiting;
  record(Kind::kWaitingStarted, npc, row);
  town_.decide(npc, Decision::Kind::kWaited, place, row.activity.tree);
}

void Activities::jump_to(NpcId npc, const nav::GroundPoint& ground) {
  town_.crowd.teleport(npc, ground);
  town_.replicator.mark_teleported(npc);
}

void Activities::set_indoors(NpcId npc, bool indoors) {
  if (town_.replicator.indoors(npc) == indoors) return;
  town_.replicator.set_indoors(npc, indoors);
  town_.crowd.set_present(npc, !indoors);
  if (!indoors) return;
  nearby_.forget(npc);
  // It will come out at the door, wherever in the throng it was let in.
  town_.crowd.teleport(npc, town_.world.places[town_.stations.place(npc)].ground);
}

void Activities::start_row(NpcId npc, std::int32_t late_s) {
  const behaviour::Invocation& activity = agenda_.row(npc).activity;
  const PlaceId place = town_.stations.place(npc);
  steps_[npc] = Step::kActive;
  set_indoors(npc, sleeps_indoors(npc, place));
  // Coming back from a show is not being late.
  start_activity(npc, activity, arrived_[npc] ? 0 : late_s);
  arrived_[npc] = true;
  if (shows_.is_performance(place, activity.tree)) shows_.set_performing(npc, place, true);
}

void Activities::start_activity(NpcId npc, const behaviour::Invocation& activity,
                                std::int32_t late_s) {
  // Nobody sees what is done indoors, so no tree runs there.
  if (!town_.replicator.indoors(npc)) trees_.start(npc, activity);
  town_.replicator.set_activity(npc, world::activity_id(activity.tree), town_.tick);
  town_.decide(npc, Decision::Kind::kArrived, town_.stations.place(npc), activity.tree);
  town_.record({.kind = Kind::kActivityStarted,
                .npc = npc,
                .place = town_.stations.place(npc),
                .activity = activity.tree,
                .late_s = late_s});
}

void Activities::end_walk(const nav::Arrival& arrival) {
  const NpcId npc = arrival.agent;
  const PlaceId place = town_.stations.place(npc);
  const Step step = steps_[npc];
  if (step == Step::kActive || step == Step::kWatching || step == Step::kOnDetour) {
    trees_.end_walk(arrival);
  } else if (step == Step::kOnDetourWay && arrival.reached) {
    reach_detour(npc);
  } else if (step == Step::kOnDetourWay) {
    detour_news_.push_back({DetourNews::Kind::kNoWay, borrower_of(npc), npc});
  } else if (step == Step::kTravelling && arrival.reached) {
    start_row(npc, agenda_.late_s(npc));
  } else if (step == Step::kTravelling) {
    strand(npc);
  } else if (step == Step::kGoingToSlot && !arrival.reached) {
    return_to_row(npc);
  } else {
    const glm::vec3 centre = town_.world.places[place].ground.position;
    town_.crowd.face(npc, nav::xz(centre - town_.position(npc).position));
    if (step != Step::kGoingToSlot) return;
    steps_[npc] = Step::kWatching;
    start_activity(npc, town_.world.kind_of(place).event->invite, 0);
  }
}

bool Activities::may_be_invited(NpcId npc) const {
  const world::Row& row = agenda_.row(npc);
  const PlaceId seat = seats_.seat_of(npc);
  const bool performs = seat != world::kNoPlace && shows_.is_performance(seat, row.activity.tree);
  const bool hurries = row.arrive_by && !arrived_[npc];
  return row.interruptible && !row.sleeps && !performs && !hurries && !is_spectator(npc) &&
         !is_borrowed(npc) && steps_[npc] != Step::kStranded;
}

bool Activities::is_performing(NpcId npc) const {
  return is_at_row(npc) &&
         shows_.is_performance(town_.stations.place(npc), agenda_.row(npc).activity.tree);
}

bool Activities::may_greet(NpcId npc) const {
  if (borrower_of(npc) > Borrower::kMotive) return false;
  if (steps_[npc] != Step::kActive) return steps_[npc] != Step::kWatching;
  return !agenda_.row(npc).sleeps && !is_performing(npc);
}

void Activities::attend(const Shows::Invitation& invitation) {
  constexpr float kSlotArrivalM = 0.15F;
  constexpr float kSlotSettleM = 0.5F;
  const NpcId npc = invitation.npc;
  drop(npc, agenda_.row(npc));
  steps_[npc] = Step::kGoingToSlot;
  town_.stations.set(npc, invitation.stage, invitation.slot);
  town_.crowd.go(npc, {invitation.slot, kSlotArrivalM, kSlotSettleM});
}

void Activities::return_to_row(NpcId npc) {
  drop(npc, agenda_.row(npc));
  set_out(npc, Travel::kOnFoot);
}

bool Activities::has_failed(NpcId npc) const {
  const bool needs_tree = running_activity(npc) != nullptr ||
                          (steps_[npc] == Step::kOnDetour && detours_.at(npc).activity);
  return needs_tree && !town_.replicator.indoors(npc) && !trees_.has_tree(npc);
}

std::string Activities::status(NpcId npc) const {
  const std::string& place = town_.world.places[town_.stations.place(npc)].name;
  if (has_failed(npc)) {
    const behaviour::TreeId failed =
        is_borrowed(npc) ? detours_.at(npc).activity->tree : running_activity(npc)->tree;
    return fmt::format("doing nothing: the template {} failed", town_.world.templates[failed]);
  }
  if (is_borrowed(npc)) return detours_.at(npc).status;
  const std::string& activity = town_.world.templates[agenda_.row(npc).activity.tree];
  switch (steps_[npc]) {
    case Step::kTravelling:
      return fmt::format("on the way to {}, to {}", place, activity);
    case Step::kWaiting:
      return fmt::format("waiting by {} for room to {}", place, activity);
    case Step::kStranded:
      return fmt::format("stranded: no way leads to {}", place);
    case Step::kGoingToSlot:
      return fmt::format("on the way to the show at {}", place);
    case Step::kWatching:
      return fmt::format("at the show at {}", place);
    default:
      return fmt::format("{} at {}{}", activity, place,
                         town_.replicator.indoors(npc) ? ", indoors" : "");
  }
}

}  // namespace townsfolk::sim
