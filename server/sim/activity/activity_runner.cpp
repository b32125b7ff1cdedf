#include "server/sim/activity/activity_runner.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "server/sim/activity/obstacles.h"

namespace townsfolk::sim {
namespace {

constexpr ActivityId kSchedule = ActivityId::kSchedule;
constexpr float kSlotArrivalM = 0.15F;
constexpr float kSlotSettleM = 0.5F;
constexpr float kSeatSettleM = 0.8F;
constexpr float kMadeWayM = 2.5F;
// A body of another size stands this near to the ground beside its seat.
constexpr float kBesideSeatM = 0.3F;

bool is_beside(const world::Seat& seat, const nav::GroundPoint& point, float radius_m) {
  return nav::distance_between(point.position, seat.ground.position) <=
         kBesideSeatM + 2 * std::max(radius_m - nav::kBodyRadiusM, 0.0F);
}

}  // namespace

ActivityRunner::ActivityRunner(Town& town, Agenda& agenda, Reservations& reservations,
                               BehaviourTrees& trees, Nearby& nearby, Seats& seats,
                               ActivityStacks& stacks)
    : town_(town),
      agenda_(agenda),
      reservations_(reservations),
      trees_(trees),
      nearby_(nearby),
      seats_(seats),
      stacks_(stacks) {
  trees.holds_slot = [this](Slot npc) { return reservations_.holds_slot(npc); };
  trees.claim_slot = [this](Slot npc) { return claim_slot(npc); };
  trees.enter_door = [this](Slot npc) { enter_door(npc); };
  trees.release_slot = [this](Slot npc) { end_claim({npc, stacks_.top(npc)}); };
}

const behaviour::Invocation* ActivityRunner::tree_of(Slot npc, ActivityId kind) const {
  if (kind == kSchedule) return &agenda_.row(npc).activity;
  const std::optional<behaviour::Invocation>& tree = stacks_.find(npc, kind)->activity.tree;
  return tree ? &*tree : nullptr;
}

behaviour::TreeId ActivityRunner::tree_id_of(Slot npc, ActivityId kind) const {
  const behaviour::Invocation* tree = tree_of(npc, kind);
  return (tree != nullptr ? *tree : agenda_.row(npc).activity).tree;
}

bool ActivityRunner::ends_indoors(Slot npc, PlaceId place) const {
  const ActivityId kind = stacks_.top(npc);
  if (kind == kSchedule) return town_.world.kind_of(place).indoors && agenda_.row(npc).sleeps;
  const Activity& activity = std::as_const(stacks_).find(npc, kind)->activity;
  return stacks_.kind(kind).leaves_town ||
         (activity.place == place && !activity.slot && town_.world.kind_of(place).indoors &&
          activity.tree && activity.tree->tree == town_.world.program.code().sleep);
}

Random ActivityRunner::draw(Slot npc) const {
  constexpr std::uint64_t kUse = purpose("errands");
  // The members of a party draw alike for a row, even if they set out at different times.
  const bool is_shared = stacks_.top(npc) == kSchedule && !town_.roster.party_of(npc).empty();
  return {town_.world.seed, town_.roster.shared_id_of(npc), kUse,
          static_cast<std::uint64_t>(is_shared ? agenda_.fired_turn(npc) : town_.tick)};
}

void ActivityRunner::notify(Slot npc, const Frame& frame, ActivityEvent what) {
  if (stacks_.kind(frame.kind).on_event) events_.push_back({npc, frame.kind, frame.serial, what});
}

void ActivityRunner::set_indoors(Slot npc, bool indoors, PlaceId place) {
  if (town_.entities.indoors(npc) == indoors) return;
  town_.entities.set_indoors(npc, indoors);
  town_.crowd.set_present(npc, !indoors);
  if (!indoors) return;
  nearby_.forget(npc);
  // The NPC will come out at the door, wherever in the throng it was let in. From a door under a
  // gate it could come out on either side, so there it stays where it is.
  const nav::GroundPoint& door =
      town_.world.places[place == world::kNoPlace ? town_.stations.place(npc) : place].ground;
  const auto covers_door = [&](const world::Gate& gate) {
    return gate.block.grown(town_.roster.group_of(npc).radius_m)
        .meets(nav::xz(door.position), nav::xz(door.position));
  };
  if (std::ranges::none_of(town_.world.gates, covers_door)) town_.crowd.teleport(npc, door);
}

// No tree runs indoors, so the NPC stays there until its activity ends.
void ActivityRunner::enter_door(Slot npc) {
  const PlaceId place = town_.nearest_indoor_place(npc);
  trees_.discard(npc);
  end_claim({npc, stacks_.top(npc)});
  set_indoors(npc, true, place);
  if (const ActivityId top = stacks_.top(npc); stacks_.kind(top).is_call) {
    notify(npc, *stacks_.find(npc, top), ActivityEvent::kArrived);
  }
  if (town_.recording && place != world::kNoPlace)
    town_.note(npc, "went_indoors", {{"place", town_.world.places[place].name}});
}

void ActivityRunner::reserve_for_rows(std::span<const Slot> npcs, Travel travel) {
  // No room comes free here, so those from one home share an answer while its place has room.
  const bool shares = travel == Travel::kAtOnce && npcs.size() > town_.world.places.size();
  std::vector<std::pair<world::DestinationId, PlaceId>> last_by_home(
      shares ? town_.world.places.size() : 0, {world::kHome, world::kNoPlace});
  for (const Slot npc : npcs) {
    if (reservations_.room_of({npc}) != world::kNoPlace || reservations_.is_waiting({npc}))
      continue;
    if (stacks_.has_any(npc, &ActivityKind::replaces_day)) continue;
    // After a skip in time, the nearest place is judged from home, as it is at the start.
    const PlaceId home = town_.roster.home(npc);
    const bool from_home = travel == Travel::kAtOnce && home != world::kNoPlace;
    const nav::GroundPoint from = from_home ? town_.world.places[home].ground : town_.position(npc);
    const world::Row* row = &agenda_.row(npc);
    if (row->skips_if_full && stacks_.find(npc, kSchedule) == nullptr &&
        !reservations_.has_room_for(npc, *row, from) && place_of_party(npc) == world::kNoPlace) {
      agenda_.choose_again(npc);
      row = &agenda_.row(npc);
    }
    if (const PlaceId uncounted = reservations_.uncounted_place_for(npc, *row, from);
        uncounted != world::kNoPlace) {
      reservations_.reserve_uncounted(npc, uncounted);
    } else if (!town_.roster.party_of(npc).empty()) {
      reserve_with_party(npc, from);
    } else if (!shares || !from_home || world::is_own(row->go) || !stacks_.frames(npc).empty() ||
               town_.crowd.has_own_ground(npc)) {
      reservations_.reserve(npc, row->go, from);
    } else if (auto& [go, place] = last_by_home[home];
               go == row->go && place != world::kNoPlace && reservations_.has_room(place)) {
      reservations_.reserve_at({npc}, place);
    } else {
      reservations_.reserve(npc, row->go, from);
      last_by_home[home] = {row->go, reservations_.room_of({npc})};
    }
  }
}

PlaceId ActivityRunner::place_of_party(Slot npc) const {
  for (const proto::NpcId id : town_.roster.party_of(npc)) {
    const PlaceId place = reservations_.room_of({Slot(id)});
    if (reservations_.suits(npc, agenda_.row(npc).go, place) &&
        agenda_.fired_turn(Slot(id)) == agenda_.fired_turn(npc)) {
      return place;
    }
  }
  return world::kNoPlace;
}

// The first member to reserve chooses for all, and prefers a place that has room for all.
void ActivityRunner::reserve_with_party(Slot npc, const nav::GroundPoint& from) {
  const world::DestinationId go = agenda_.row(npc).go;
  const std::size_t members = town_.roster.party_of(npc).size();
  PlaceId place = place_of_party(npc);
  if (place == world::kNoPlace) {
    place = reservations_.nearest_with_room_if(npc, go, from, [&](PlaceId each) {
      return reservations_.occupants(each) + members <= town_.world.kind_of(each).capacity;
    });
  }
  if (place == world::kNoPlace) return reservations_.reserve(npc, go, from);
  reservations_.reserve_at({npc}, place);
}

void ActivityRunner::serve_queues(Travel travel) {
  if (reservations_.has_freed_room()) room_freed();
  for (const Holder holder : reservations_.serve_queues()) {
    town_.decide(holder.npc, Decision::Kind::kGotRoom, reservations_.room_of(holder));
    if (stacks_.top(holder.npc) != holder.activity || stacks_.step(holder.npc) != Step::kWaiting)
      continue;
    stop(holder.npc, holder.activity);
    resume(holder.npc, travel);
  }
}

void ActivityRunner::resume(Slot npc, Travel travel, std::string_view cause) {
  check(stacks_.step(npc) == Step::kNew, "only one activity moves a body");
  const ActivityId kind = stacks_.top(npc);
  const Frame* frame = stacks_.find(npc, kind);
  if (frame != nullptr && frame->progress) return go_back(npc, *frame->progress, travel);
  if (kind != kSchedule) return set_out_for(npc, *frame, travel);
  reserve_for_rows({&npc, 1}, travel);
  set_out_for_row(npc, travel, cause);
}

nav::GroundPoint ActivityRunner::choose_post(Slot npc, PlaceId place, Travel travel) const {
  const world::PlaceKind& kind = town_.world.kind_of(place);
  const nav::GroundPoint& centre = town_.world.places[place].ground;
  if (ends_indoors(npc, place)) return centre;
  if (!kind.route.empty() && travel == Travel::kOnFoot) {
    return town_.stations.entrance(place, town_.position(npc), 1).point;
  }
  Random random = draw(npc);
  const nav::GroundPoint spot =
      town_.stations.spot_clear_of_stages(place, town_.position(npc), random).point;
  // A few who walk to a small place spread out as they meet. Many, or those put there, cannot.
  const std::uint32_t company =
      reservations_.occupants(place) / std::max<std::size_t>(1, kind.route.size());
  const float throng_m = throng_radius_m(company);
  const bool spreads_out = travel == Travel::kOnFoot && !town_.stations.is_crowded(place, company);
  const nav::GroundPoint post = spreads_out || throng_m <= kind.radius_m
                                    ? spot
                                    : town_.stations.spot_in_throng(place, throng_m, random);
  const std::span<const proto::NpcId> party = town_.roster.party_of(npc);
  if (party.empty()) return post;
  return town_.stations.spot_in_circle(post, std::ranges::find(party, npc.index()) - party.begin());
}

void ActivityRunner::set_out_for_row(Slot npc, Travel travel, std::string_view cause) {
  const world::Row& row = agenda_.row(npc);
  const PlaceId place = reservations_.room_of({npc});
  if (place == world::kNoPlace) {
    const PlaceId shared = place_of_party(npc);
    return wait_for_room(
        npc,
        shared != world::kNoPlace ? shared : town_.places.nearest(npc, row.go, town_.position(npc)),
        travel);
  }
  if (reservations_.is_uncounted({npc}) && !stacks_.has_arrived(npc, kSchedule) &&
      trees_.walk_handler->takes_row(npc, place)) {
    Random random = draw(npc);
    const nav::GroundPoint near =
        town_.stations.waiting_spot(place, town_.position(npc), random).point;
    town_.stations.set(npc, place, near);
    set_indoors(npc, false);
    if (travel == Travel::kAtOnce) town_.teleport(npc, near);
    town_.decide(npc, Decision::Kind::kSetOut, place, row.activity.tree, row.reason);
    return stacks_.set_step(npc, Step::kGoing);
  }
  set_out_to(npc, place, travel, cause.empty() ? row.reason : cause);
}

void ActivityRunner::set_out_to(Slot npc, PlaceId place, Travel travel, std::string_view cause,
                                float pace) {
  const bool is_row = stacks_.top(npc) == kSchedule;
  const behaviour::Invocation* tree = tree_of(npc, stacks_.top(npc));
  const nav::GroundPoint from = town_.position(npc);
  const std::uint32_t company = reservations_.occupants(place);
  const bool sits = !town_.world.kind_of(place).seats.empty() &&
                    reservations_.counts_at({npc, stacks_.top(npc)}, place);
  const world::Seat* seat = sits ? seats_.reserve(npc, place) : nullptr;
  const nav::GroundPoint post = seat != nullptr ? seat->ground : choose_post(npc, place, travel);
  town_.stations.set(npc, place, post, company);
  if (seat != nullptr) town_.stations[npc].settle_m = kSeatSettleM;
  if (travel == Travel::kAtOnce) {
    town_.teleport(npc, post);
    if (seat != nullptr) {
      set_indoors(npc, false);
      seats_.occupy(npc, place);
    }
    if (tree != nullptr) town_.decide(npc, Decision::Kind::kPlaced, place, tree->tree);
    return activate(npc, 0);
  }

  const bool goes_indoors = ends_indoors(npc, place);
  nav::WalkGoal goal =
      goes_indoors ? town_.stations.door(place) : town_.stations.entrance(place, from, company);
  const bool is_there =
      seat != nullptr
          ? town_.crowd.is_seated(npc) && seats_.occupied_place(npc) == place
          : nav::distance_between(from.position, goal.point.position) <= goal.arrive_m &&
                town_.crowd.can_walk_straight(npc, from, goal.point);
  if (is_there) {
    town_.crowd.stop(npc);
    return activate(npc, is_row ? agenda_.late_s(npc) : 0);
  }
  set_indoors(npc, false);
  if (!goes_indoors && town_.stations.is_crowded(place, company)) goal = town_.stations.post(npc);
  if (seat != nullptr) goal = {post, kSlotArrivalM, kSeatSettleM};
  goal.pace = pace;
  walk_to_place(npc, place, goal);
  stacks_.set_step(npc, Step::kGoing);
  if (tree != nullptr) town_.decide(npc, Decision::Kind::kSetOut, place, tree->tree, cause);
}

void ActivityRunner::walk_to_place(Slot npc, PlaceId place, const nav::WalkGoal& goal) {
  if (town_.roster.party_of(npc).empty()) return town_.crowd.go(npc, goal);
  trees_.walk_handler->walk_together(npc, {goal}, {WalkPurpose::Kind::kActivity, place});
}

const world::Seat* ActivityRunner::own_seat(Slot npc, PlaceId place) const {
  if (!seats_.may_have_one(npc) || !reservations_.counts_at({npc, stacks_.top(npc)}, place)) {
    return nullptr;
  }
  return seats_.seat_of(npc, place);
}

// A walk to the ground beside the NPC's seat ends only when it is on the seat.
bool ActivityRunner::moves_onto_seat(Slot npc) {
  if (!seats_.may_have_one(npc)) return false;
  const PlaceId place = town_.stations.place(npc);
  const world::Seat* seat = own_seat(npc, place);
  if (seat == nullptr) return false;
  if (town_.crowd.is_seated(npc)) {
    seats_.occupy(npc, place);
    return false;
  }
  if (!is_beside(*seat, town_.crowd.last_goal(npc).point, town_.roster.group_of(npc).radius_m)) {
    return false;
  }
  town_.crowd.sit_down(npc, seat->ground, seat->position);
  return true;
}

void ActivityRunner::set_out_for(Slot npc, const Frame& frame, Travel travel) {
  const Activity& activity = frame.activity;
  const Holder holder{npc, frame.kind};
  if (activity.place != world::kNoPlace && !activity.slot) {
    if (!stacks_.kind(frame.kind).leaves_town && reservations_.room_of(holder) == world::kNoPlace &&
        !reservations_.is_waiting(holder)) {
      reservations_.reserve_at(holder, activity.place);
    }
    if (reservations_.is_waiting(holder))
      return wait_for_room(npc, activity.place, Travel::kOnFoot);
    if (!activity.goal || ends_indoors(npc, activity.place)) {
      return set_out_to(npc, activity.place, travel, activity.cause,
                        activity.goal ? activity.goal->pace : 1);
    }
  }
  set_indoors(npc, false);
  const nav::GroundPoint from = town_.position(npc);
  std::optional<nav::WalkGoal> goal = activity.goal;
  if (activity.slot) {
    goal = {reservations_.ground_of({activity.place, *activity.slot}), kSlotArrivalM, kSlotSettleM};
    town_.stations.set(npc, activity.place, goal->point);
  } else if (activity.place != world::kNoPlace) {
    Random random = draw(npc);
    town_.stations.set(npc, activity.place,
                       town_.stations.spot_clear_of_stages(activity.place, from, random).point);
    if (activity.tree && !activity.cause.empty()) {
      town_.decide(npc, Decision::Kind::kSetOut, activity.place, activity.tree->tree,
                   activity.cause);
    }
  } else {
    // The template acts at the place that the NPC had before, or else at that of its row.
    PlaceId place = town_.stations.place(npc);
    if (place == world::kNoPlace) place = town_.places.nearest(npc, agenda_.row(npc).go, from);
    town_.stations.set(npc, place, goal ? goal->point : from);
  }
  if (!goal) {
    town_.crowd.stop(npc);
    return activate(npc, 0);
  }
  town_.crowd.go(npc, *goal);
  stacks_.set_step(npc, Step::kGoing);
}

void ActivityRunner::wait_for_room(Slot npc, PlaceId place, Travel travel) {
  Random random = draw(npc);
  const nav::WalkGoal goal = town_.stations.waiting_spot(place, town_.position(npc), random);
  town_.stations.set(npc, place, goal.point);
  set_indoors(npc, false);
  if (travel == Travel::kAtOnce) {
    town_.teleport(npc, goal.point);
  } else {
    walk_to_place(npc, place, goal);
  }
  stacks_.set_step(npc, Step::kWaiting);
  const behaviour::TreeId tree = tree_id_of(npc, stacks_.top(npc));
  town_.record(npc, {TraceEvent::Kind::kWaitingStarted, place, tree});
  town_.decide(npc, Decision::Kind::kWaited, place, tree);
}

void ActivityRunner::activate(Slot npc, std::int32_t late_s) {
  const ActivityId kind = stacks_.top(npc);
  const PlaceId place = town_.stations.place(npc);
  stacks_.set_step(npc, Step::kActive);
  const bool first = !stacks_.has_arrived(npc, kind);
  stacks_.set_arrived(npc, kind, true);
  std::string_view cause;
  set_indoors(npc, ends_indoors(npc, place));
  if (kind == kSchedule) {
    // Coming back after an interruption is not being late.
    if (!first) late_s = 0;
  } else {
    const Frame& frame = *stacks_.find(npc, kind);
    notify(npc, frame, first ? ActivityEvent::kArrived : ActivityEvent::kResumed);
    cause = frame.activity.cause;
  }
  const behaviour::Invocation* tree = tree_of(npc, kind);
  if (tree == nullptr) return;
  // Nobody sees what is done indoors, so no tree runs there.
  if (!town_.entities.indoors(npc)) {
    using enum BehaviourTrees::Start;
    const bool comes_in_crowds = kind == kSchedule || stacks_.kind(kind).replaces_day;
    trees_.start(npc, *tree, comes_in_crowds ? kWithinBudget : kAtOnce);
  }
  town_.entities.set_activity(npc, world::activity_id(tree->tree), town_.tick);
  town_.decide(npc, Decision::Kind::kArrived, place, tree->tree, cause);
  town_.record(npc, {.kind = TraceEvent::Kind::kActivityStarted,
                     .place = place,
                     .activity = tree->tree,
                     .late_s = late_s});
  if (kind == kSchedule) row_running(npc, place, true);
}

void ActivityRunner::suspend(Slot npc) {
  const ActivityId kind = stacks_.top(npc);
  suspending({npc, kind});
  // A template that has failed, or that runs no tree because the NPC is indoors, starts again.
  const bool keeps_progress = stacks_.step(npc) == Step::kActive && !town_.entities.indoors(npc) &&
                              (trees_.has_tree(npc) || tree_of(npc, kind) == nullptr);
  if (keeps_progress) {
    Progress& progress =
        (kind == kSchedule ? stacks_.add(npc, kind) : *stacks_.find(npc, kind)).progress.emplace();
    progress.station = town_.stations[npc];
    progress.trip = town_.crowd.trip(npc);
    progress.position = town_.crowd.own_spot(npc).value_or(town_.position(npc));
    progress.facing = town_.crowd.facing(npc);
    progress.doing = town_.entities.doing(npc);
    if (trees_.has_tree(npc)) trees_.copy(npc, progress.tree.emplace());
    trees_.discard(npc);
  }
  leave_step(npc, tree_id_of(npc, kind), keeps_progress);
  if (kind != kSchedule) notify(npc, *stacks_.find(npc, kind), ActivityEvent::kSuspended);
}

// One who was walking walks on from where it is. One who stood goes back to stand there again.
void ActivityRunner::go_back(Slot npc, const Progress& progress, Travel travel) {
  set_indoors(npc, false);
  town_.stations[npc] = progress.station;
  if (travel == Travel::kAtOnce) town_.teleport(npc, progress.position);
  const float away_m =
      nav::distance_between(town_.position(npc).position, progress.position.position);
  const world::Seat* seat = own_seat(npc, progress.station.place);
  const bool sat = seat != nullptr && !progress.trip &&
                   is_beside(*seat, progress.position, town_.roster.group_of(npc).radius_m);
  if (sat && travel == Travel::kAtOnce) seats_.occupy(npc, progress.station.place);
  const bool is_back = sat ? town_.crowd.is_seated(npc) && away_m <= world::kArrivalM
                           : progress.trip || !progress.tree || away_m <= world::kArrivalM;
  if (is_back) return restore_progress(npc);
  // A keeper who has only made way for somebody keeps its counter while it steps back.
  if (away_m <= kMadeWayM && progress.station.place != world::kNoPlace &&
      town_.world.kind_of(progress.station.place).is_kept_by(tree_id_of(npc, stacks_.top(npc)))) {
    const nav::GroundPoint spot = progress.position;
    restore_progress(npc);
    return town_.crowd.return_to(npc, spot);
  }
  town_.crowd.go(npc,
                 {progress.position, kSlotArrivalM, std::max(progress.station.settle_m, 1.0F)});
  stacks_.set_step(npc, Step::kReturning);
}

void ActivityRunner::restore_progress(Slot npc) {
  const ActivityId kind = stacks_.top(npc);
  Frame& frame = *stacks_.find(npc, kind);
  const Progress progress = *std::exchange(frame.progress, std::nullopt);
  notify(npc, frame, ActivityEvent::kResumed);
  if (kind == kSchedule) stacks_.remove(npc, kind);
  stacks_.set_step(npc, Step::kActive);
  if (progress.trip) {
    town_.crowd.go_by(npc, *progress.trip);
  } else {
    // One that already stands may be waiting for a block to leave its spot.
    if (town_.crowd.goal(npc)) town_.crowd.stop(npc);
    town_.crowd.face(npc, progress.facing);
  }
  town_.entities.set_activity(npc, progress.doing.activity, progress.doing.activity_start);
  town_.entities.set_animation(npc, progress.doing.animation);
  resumed({npc, kind});
  if (!progress.tree) return;
  trees_.resume(npc, *progress.tree);
  trees_.fail_lost_walk(npc);
  const PlaceId place = progress.station.place;
  town_.decide(npc, Decision::Kind::kResumed, place, progress.tree->tree);
  town_.record(npc, {.kind = TraceEvent::Kind::kActivityStarted,
                     .place = place,
                     .activity = progress.tree->tree,
                     .continues = true});
  if (kind == kSchedule) row_running(npc, place, true);
}

void ActivityRunner::leave_step(Slot npc, behaviour::TreeId waited_for, bool continues) {
  const Step step = stacks_.step(npc);
  const PlaceId place = town_.stations.place(npc);
  stacks_.set_step(npc, Step::kNew);
  if (step == Step::kWaiting)
    town_.record(npc, {TraceEvent::Kind::kWaitingEnded, place, waited_for});
  // A fault may have ended the activity already.
  if (const proto::NameId activity = town_.entities.doing(npc).activity; activity != 0) {
    town_.entities.set_activity(npc, 0, town_.tick);
    town_.record(npc, {.kind = TraceEvent::Kind::kActivityEnded,
                       .place = place,
                       .activity = static_cast<behaviour::TreeId>(activity - 1),
                       .continues = continues});
  }
  // The owner may have set an animation with no template.
  town_.entities.set_animation(npc, 0);
  if (step == Step::kActive && stacks_.top(npc) == kSchedule) row_running(npc, place, false);
}

void ActivityRunner::stop(Slot npc, ActivityId kind) { stop(npc, kind, tree_id_of(npc, kind)); }

void ActivityRunner::stop(Slot npc, ActivityId kind, behaviour::TreeId waited_for) {
  const bool is_top = stacks_.top(npc) == kind;
  if (is_top) trees_.stop(npc);
  if (Frame* frame = stacks_.find(npc, kind); frame != nullptr && frame->progress) {
    Progress progress = *std::exchange(frame->progress, std::nullopt);
    if (kind == kSchedule) stacks_.remove(npc, kind);
    // The tree's hooks act at its own station.
    std::swap(town_.stations[npc], progress.station);
    if (progress.tree) trees_.abort(npc, *progress.tree);
    std::swap(town_.stations[npc], progress.station);
    if (kind == kSchedule) row_running(npc, progress.station.place, false);
  }
  end_claim({npc, kind});
  stopped({npc, kind});
  if (is_top) leave_step(npc, waited_for, false);
}

void ActivityRunner::end_walk(Slot npc, bool reached) {
  if (trees_.walk_handler != nullptr &&
      (trees_.walk_handler->takes_arrival(npc, reached) || (reached && moves_onto_seat(npc)))) {
    return;
  }
  const Step step = stacks_.step(npc);
  const ActivityId kind = stacks_.top(npc);
  const auto face_place = [&] {
    const glm::vec3 centre = town_.world.places[town_.stations.place(npc)].ground.position;
    town_.crowd.face(npc, nav::xz(centre - town_.position(npc).position));
  };
  if (step == Step::kActive) {
    trees_.arrive(npc, reached);
  } else if (step == Step::kWaiting) {
    face_place();
  } else if (step == Step::kGoing && reached) {
    if (kind != kSchedule && stacks_.find(npc, kind)->activity.slot) face_place();
    activate(npc, kind == kSchedule ? agenda_.late_s(npc) : 0);
  } else if (step == Step::kGoing) {
    find_no_way(npc);
  } else if (step == Step::kReturning && reached) {
    restore_progress(npc);
  } else if (step == Step::kReturning) {
    stop(npc, kind);
    resume(npc);
  }
}

void ActivityRunner::find_no_way(Slot npc) {
  stacks_.set_step(npc, Step::kStranded);
  if (const ActivityId kind = stacks_.top(npc); kind != kSchedule) {
    return notify(npc, *stacks_.find(npc, kind), ActivityEvent::kNoWay);
  }
  const PlaceId place = town_.stations.place(npc);
  reservations_.release_room({npc});
  town_.record(npc, {TraceEvent::Kind::kUnreachable, place, agenda_.row(npc).activity.tree});
  town_.decide(npc, Decision::Kind::kFoundNoWay, place);
  stranded(npc, place);
}

// A spectator who is still on its way gives up its slot to a more urgent activity.
void ActivityRunner::free_reserved_slot(Slot npc, PlaceId place) {
  const int priority = stacks_.kind(stacks_.top(npc)).priority;
  for (const Holder other : reservations_.slot_holders(place)) {
    const Frame* frame = std::as_const(stacks_).find(other.npc, other.activity);
    if (frame == nullptr || !frame->activity.slot ||
        stacks_.has_arrived(other.npc, other.activity) ||
        stacks_.kind(other.activity).priority >= priority) {
      continue;
    }
    notify(other.npc, *frame, ActivityEvent::kNoWay);
    return release_slot(other);
  }
}

// The nearest free slot of the NPC's place becomes its post, whether or not there is a show.
bool ActivityRunner::claim_slot(Slot npc) {
  const Holder holder{npc, stacks_.top(npc)};
  if (reservations_.slot_of(holder)) return true;
  const PlaceId place = town_.stations.place(npc);
  if (!slot_in_reach(town_, reservations_, npc, place)) free_reserved_slot(npc, place);
  const auto slot = slot_in_reach(town_, reservations_, npc, place);
  if (!slot) return false;
  reserve_slot(holder, *slot);
  posts_before_claims[holder] = town_.stations[npc].post;
  town_.stations.set(npc, place, reservations_.ground_of(*slot));
  return true;
}

void ActivityRunner::end_claim(Holder holder) {
  const auto claim = posts_before_claims.extract(holder);
  if (!claim) return;
  if (stacks_.top(holder.npc) == holder.activity) {
    town_.stations.set(holder.npc, reservations_.slot_of(holder).value().place, claim.mapped());
  }
  release_slot(holder);
}

void ActivityRunner::reserve_slot(Holder holder, Reservations::PlaceSlot slot) {
  reservations_.reserve_slot(holder, slot);
  town_.record(holder.npc,
               {.kind = TraceEvent::Kind::kSlotClaimed, .place = slot.place, .slot = slot.number});
}

void ActivityRunner::release_slot(Holder holder) {
  const std::optional<Reservations::PlaceSlot> slot = reservations_.release_slot(holder);
  if (!slot) return;
  town_.record(
      holder.npc,
      {.kind = TraceEvent::Kind::kSlotReleased, .place = slot->place, .slot = slot->number});
  slot_freed(slot->place);
}

}  // namespace townsfolk::sim
