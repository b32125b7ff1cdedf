#include "server/sim/modules/social/visits.h"

#include <algorithm>
#include <functional>

#include "server/sim/places/opening_times.h"

namespace townsfolk::sim {
namespace {

// One who is taken from a line, by anything but a player's talk, keeps its turn for so long.
constexpr proto::Tick kAwayTicksMax = proto::Tick{10} * proto::kTicksPerSecond;
// Each steps up this much later than the one before it.
constexpr proto::Tick kStepUpTicks = 5;
constexpr proto::Tick kRestTicks = proto::Tick{30} * proto::kTicksPerSecond;
// So near to its spot, the first of a line can be served.
constexpr float kReadyM = 1;

}  // namespace

Visits::Visits(const Services& services, JointWalks& joint_walks, Lines& lines, Scenes& scenes,
               Service& service)
    : town_(services.town),
      agenda_(services.agenda),
      reservations_(services.reservations),
      trees_(services.trees),
      activities_(services.activities),
      joint_walks_(joint_walks),
      lines_(lines),
      scenes_(scenes),
      service_(service),
      tasks_(town_, activities_, "visits", save, std::bind_front(&Visits::load, this),
             [this](Holder holder, Visit& visit) { set_stage(holder, visit, Stage::kDone); }) {
  connect(services);
}

void Visits::connect(const Services& services) {
  const auto mark = [this](Person who) {
    if (const std::optional<Slot> npc = slot_of(town_, who)) tasks_.mark(*npc);
  };
  activities_.suspending.connect([this](Holder holder) { tasks_.mark(holder.npc); });
  activities_.resumed.connect([this](Holder holder) {
    if (Visit* visit = tasks_.find(holder)) visit->walk = WalkState::kNotSent;
    tasks_.mark(holder.npc);
  });
  const auto end_use = [this](Holder call, bool result) {
    for (const Holder holder : tasks_.of(call.npc)) {
      Visit& visit = *tasks_.find(holder);
      if (visit.stage == Stage::kUsing && visit.call == call.activity) visit.result = result;
    }
    tasks_.mark(call.npc);
  };
  activities_.call_event.connect([this, end_use](Holder call, ActivityEvent event) {
    event == ActivityEvent::kNoWay ? end_use(call, false) : tasks_.mark(call.npc);
  });
  trees_.finished.connect([this, end_use](Slot npc, bool succeeded) {
    if (tasks_.has_any(npc)) end_use(tasks_.top(npc), succeeded);
  });
  lines_.moved_up.connect([this](Slot npc, std::size_t index) {
    tasks_.wake_at(npc, town_.tick + kStepUpTicks * (std::min<proto::Tick>(index, 20) + 1));
  });
  services.reservations.queue_has_room.connect([this, mark](PlaceId place) {
    if (!lines_.of(place).empty()) mark(lines_.of(place).front().who);
  });
  services.opening_times.changed.connect([this](std::span<const PlaceId> places, bool is_open) {
    tasks_.for_each([&](Holder holder, Visit& visit) {
      if (!std::ranges::binary_search(places, visit.place)) return;
      if (is_open && visit.stage == Stage::kResting) visit.since -= kRestTicks;
      tasks_.mark(holder.npc);
    });
  });
  service_.find_ready.connect([this](Person who, PlaceId place, bool& ready) {
    if (const std::optional<Slot> npc = slot_of(town_, who)) ready = is_ready(*npc, place);
  });
  scenes_.service_ended.connect([this, mark](PlaceId place, Person who, Scenes::Outcome outcome) {
    mark(who);
    const std::optional<Slot> npc = slot_of(town_, who);
    if (!npc || outcome == Scenes::Outcome::kAborted) return;
    if (const std::optional<Holder> seated = find_at(*npc, Stage::kUsing)) {
      Visit& visit = *tasks_.find(*seated);
      if (!visit.run && outcome == Scenes::Outcome::kFailed) visit.result = false;
    }
    const std::optional<Holder> holder = find_at(*npc, Stage::kInLine);
    if (!holder) return;
    Visit& visit = *tasks_.find(*holder);
    if (visit.place != place) return;
    visit.result = outcome == Scenes::Outcome::kCompleted;
    set_stage(*holder, visit, Stage::kSteppingAside, *visit.result);
  });
  town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (needs_mending(entry)) tasks_.mend(npcs, std::bind_front(&Visits::goes_on_after_load, this));
  });
  town_.hooks.describe.connect(std::bind_front(&Visits::describe, this));
  town_.hooks.find_ties.connect([this](Slot npc, Ties& ties) {
    const Visit* visit = tasks_.find_top(npc);
    if (visit != nullptr && visit->place != world::kNoPlace) ties.host = visit->place;
    if (find_at(npc, Stage::kInLine)) ties.may_leave = false;
  });
}

void Visits::start(Slot npc, world::DestinationId go, std::optional<behaviour::TreeId> run) {
  tasks_.add(tasks_.top(npc), {go, run});
}

bool Visits::takes_row(Slot npc, PlaceId place) {
  if (Visit* visit = tasks_.find({npc})) {
    visit->walk = WalkState::kNotSent;
    tasks_.mark(npc);
    return true;
  }
  const world::PlaceKind& kind = town_.world.kind_of(place);
  const world::Row& row = agenda_.row(npc);
  if (kind.is_kept_by(row.activity.tree) || (!kind.queue && !reservations_.is_closed(place)))
    return false;
  tasks_.add({npc}, {.go = row.go, .is_for_row = true});
  return true;
}

bool Visits::moves_body(Holder holder, const Visit& visit) const {
  return tasks_.top(holder.npc) == holder &&
         activities_.step(holder.npc) == (visit.is_for_row ? Step::kGoing : Step::kActive);
}

bool Visits::takes_arrival(Slot npc, bool reached) {
  Visit* visit = tasks_.find_top(npc);
  if (visit == nullptr || !moves_body(tasks_.top(npc), *visit)) return false;
  if (visit->walk == WalkState::kUnderWay)
    visit->walk = reached ? WalkState::kArrived : WalkState::kNoWay;
  tasks_.mark(npc);
  return true;
}

std::optional<Holder> Visits::find_at(Slot npc, Stage stage) const {
  for (const Holder holder : tasks_.of(npc)) {
    if (tasks_.find(holder)->stage == stage) return holder;
  }
  return std::nullopt;
}

bool Visits::is_in_line(Slot npc) const {
  const Visit* visit = tasks_.find_top(npc);
  return visit != nullptr && visit->stage == Stage::kInLine;
}

bool Visits::owns(Holder call) const {
  return std::ranges::any_of(tasks_.of(call.npc), [&](Holder holder) {
    return tasks_.find(holder)->stage == Stage::kUsing &&
           tasks_.find(holder)->call == call.activity;
  });
}

bool Visits::settle() { return tasks_.review_marked(std::bind_front(&Visits::review, this)); }

// Every way out of a line comes here.
void Visits::set_stage(Holder holder, Visit& visit, Stage stage, bool was_served) {
  if (visit.stage == Stage::kInLine) {
    scenes_.abort(person_of(town_, holder.npc));
    lines_.leave(person_of(town_, holder.npc), visit.place, was_served);
  }
  visit.stage = stage;
  visit.walk = WalkState::kNotSent;
  visit.since = town_.tick;
  visit.away_since.reset();
  tasks_.mark(holder.npc);
}

void Visits::try_elsewhere(Holder holder, Visit& visit) {
  visit.tried.push_back(visit.place);
  set_stage(holder, visit, Stage::kChoosing);
}

void Visits::review(Holder holder, Visit& visit) {
  if (visit.stage == Stage::kUsing) return review_use(holder, visit);
  if (visit.stage == Stage::kInLine && !keeps_turn(holder, visit)) return;
  if (!moves_body(holder, visit)) return;
  switch (visit.stage) {
    case Stage::kChoosing:
      return choose(holder, visit);
    case Stage::kGoing:
      return approach(holder, visit);
    case Stage::kInLine:
      return stand_in_line(holder, visit);
    case Stage::kSteppingAside:
      return step_aside(holder, visit);
    case Stage::kResting:
      return rest(holder, visit);
    default:
      return finish(holder, visit);
  }
}

void Visits::choose(Holder holder, Visit& visit) {
  const Slot npc = holder.npc;
  const PlaceId place = choose_place(npc, visit);
  if (place != world::kNoPlace) {
    visit.place = place;
    if (visit.is_for_row) activities_.set_row_place(npc, place);
    return set_stage(holder, visit, Stage::kGoing);
  }
  if (visit.is_for_row) {
    visit.place = town_.stations.place(npc);
    return set_stage(holder, visit, Stage::kResting);
  }
  visit.result = false;
  const bool is_in_the_way =
      visit.place != world::kNoPlace && town_.world.kind_of(visit.place).queue;
  set_stage(holder, visit, is_in_the_way ? Stage::kSteppingAside : Stage::kDone);
}

void Visits::approach(Holder holder, Visit& visit) {
  constexpr float kJoiningM = 1.2F;
  const Slot npc = holder.npc;
  const world::PlaceKind& kind = town_.world.kind_of(visit.place);
  if (visit.walk == WalkState::kNoWay || reservations_.is_closed(visit.place))
    return try_elsewhere(holder, visit);
  // Nobody queues for room that it has already.
  const bool queues =
      kind.queue && (visit.is_for_row || (kind.service && !kind.service->at_seats) ||
                     !reservations_.is_inside(npc, visit.place));
  if (visit.walk == WalkState::kNotSent) {
    nav::WalkGoal goal = town_.stations.entrance(visit.place, town_.position(npc), 1);
    // The last steps to a seat, or to the wait for room, are those of the use itself.
    if (kind.capacity != world::kNoLimit) goal.settle_m = goal.arrive_m += 2 * kJoiningM;
    if (queues)
      goal = {lines_.spot(visit.place, lines_.of(visit.place).size()), kJoiningM, 2 * kJoiningM};
    visit.walk = WalkState::kUnderWay;
    if (town_.roster.party_of(npc).empty()) return town_.crowd.go(npc, goal);
    return joint_walks_.ask(npc, {goal}, {WalkPurpose::Kind::kVisit, visit.place});
  }
  if (visit.walk != WalkState::kArrived) return;
  // Only the place's own district knows its line. That district is about to take the NPC over.
  if (queues && town_.district &&
      town_.district->layout.at(town_.world.host_position(visit.place)) != town_.district->id) {
    if (!activities_.may_cross_border(npc)) return try_elsewhere(holder, visit);
    return tasks_.wake_at(npc, town_.tick + proto::kTicksPerSecond);
  }
  if (!queues) return use(holder, visit, visit.place);
  if (lines_.is_full(visit.place)) {
    town_.decide(npc, Decision::Kind::kLeftQueue, visit.place, 0, "its queue was full");
    return try_elsewhere(holder, visit);
  }
  // Its other activities may have stood in a line until they were interrupted just now.
  if (const std::optional<Holder> other = find_at(npc, Stage::kInLine)) {
    set_stage(*other, *tasks_.find(*other), Stage::kChoosing);
  }
  set_stage(holder, visit, Stage::kInLine);
  visit.ticket = lines_.join(person_of(town_, npc), visit.place);
  town_.decide(npc, Decision::Kind::kJoinedQueue, visit.place);
}

bool Visits::keeps_turn(Holder holder, Visit& visit) {
  const Slot npc = holder.npc;
  if (scenes_.has(person_of(town_, npc))) return true;
  const std::optional<proto::Tick> patience =
      town_.world.kind_of(visit.place).queue.value().patience_ticks;
  const bool is_closed = reservations_.is_closed(visit.place);
  if (is_closed || (patience && town_.tick >= visit.since + *patience)) {
    town_.decide(npc, is_closed ? Decision::Kind::kPlaceClosed : Decision::Kind::kLeftQueue,
                 visit.place);
    try_elsewhere(holder, visit);
    return false;
  }
  if (patience) tasks_.wake_at(npc, visit.since + *patience);
  if (moves_body(holder, visit)) {
    visit.away_since.reset();
    return true;
  }
  if (!visit.away_since || activities_.top_priority(npc) == kPlayerTalkPriority)
    visit.away_since = town_.tick;
  const bool has_left =
      tasks_.top(npc) != holder && activities_.stacks().kind(activities_.top(npc)).replaces_day;
  if (has_left || town_.tick >= *visit.away_since + kAwayTicksMax) {
    set_stage(holder, visit, Stage::kChoosing);
    return false;
  }
  tasks_.wake_at(npc, town_.tick + proto::kTicksPerSecond);
  return true;
}

void Visits::stand_in_line(Holder holder, Visit& visit) {
  constexpr float kOnSpotM = 0.1F;
  constexpr float kNearSpotM = 0.6F;
  const Slot npc = holder.npc;
  const PlaceId place = visit.place;
  if (visit.walk == WalkState::kNoWay) return try_elsewhere(holder, visit);
  const std::size_t index = lines_.index_of(person_of(town_, npc), place);
  const world::PlaceKind& kind = town_.world.kind_of(place);
  const bool is_counter = kind.service && !kind.service->at_seats;
  if (index == 0 && !is_counter && reservations_.has_room(place)) return use(holder, visit, place);
  if (visit.walk == WalkState::kNotSent || visit.spot != index) {
    visit.spot = index;
    visit.walk = WalkState::kUnderWay;
    return town_.crowd.go(npc, {lines_.spot(place, index), kOnSpotM, kNearSpotM});
  }
  if (visit.walk != WalkState::kArrived) return;
  town_.crowd.face(npc, lines_.facing(place, index));
  service_.mark(place);
}

bool Visits::is_ready(Slot npc, PlaceId place) {
  const Visit* visit = tasks_.find_top(npc);
  if (!is_in_line(npc) || !moves_body(tasks_.top(npc), *visit) || !activities_.next_call(npc))
    return false;
  const std::size_t index = lines_.index_of(person_of(town_, npc), place);
  return (visit->walk == WalkState::kArrived && visit->spot == index) ||
         glm::distance(town_.crowd.coordinates(npc), lines_.spot(place, index).position) <= kReadyM;
}

// With no place, the template runs where the NPC stands.
void Visits::use(Holder holder, Visit& visit, PlaceId place) {
  const Slot npc = holder.npc;
  const std::optional<ActivityId> call = activities_.next_call(npc);
  const bool has_nothing_to_do =
      !visit.run && town_.world.kind_of(visit.place).capacity == world::kNoLimit;
  if (visit.is_for_row) {
    set_stage(holder, visit, Stage::kDone, true);
    return activities_.enter_row_place(npc);
  }
  if (!call || has_nothing_to_do) {
    visit.result = has_nothing_to_do;
    return set_stage(holder, visit, Stage::kDone);
  }
  set_stage(holder, visit, Stage::kUsing, true);
  visit.result.reset();
  visit.call = *call;
  Activity activity{.place = place, .status = "visiting " + town_.world.places[visit.place].name};
  if (visit.run) activity.tree = {*visit.run};
  activities_.start(npc, *call, std::move(activity));
}

void Visits::review_use(Holder holder, Visit& visit) {
  const Slot npc = holder.npc;
  if (!activities_.has(npc, visit.call)) visit.result = false;
  const bool is_there =
      activities_.top(npc) == visit.call && activities_.step(npc) == Step::kActive;
  if (!visit.result && !visit.run && is_there &&
      !service_.has_order(person_of(town_, npc), town_.world.host_of(visit.place)))
    visit.result = true;
  if (!visit.result) return;
  const world::PlaceKind& kind = town_.world.kind_of(visit.place);
  visit.run.reset();
  set_stage(holder, visit,
            kind.queue && !kind.has_room_for_keepers() ? Stage::kSteppingAside : Stage::kDone);
  activities_.end_in_place(npc, visit.call);
}

void Visits::step_aside(Holder holder, Visit& visit) {
  constexpr float kAsideM = 1.7F;
  const Slot npc = holder.npc;
  if (visit.walk == WalkState::kUnderWay) return;
  if (visit.walk != WalkState::kNotSent) {
    if (visit.result == true && visit.run) return use(holder, visit, world::kNoPlace);
    return set_stage(holder, visit, Stage::kDone);
  }
  const nav::GroundPoint here = town_.position(npc);
  const glm::vec2 ahead = lines_.facing(visit.place, 0);
  Random random(town_.world.seed, town_.roster.shared_id_of(npc), purpose("aside"), visit.place);
  const glm::vec2 aside = glm::vec2(-ahead.y, ahead.x) *
                          (kAsideM / std::max(nav::xz_length(ahead), 0.1F)) *
                          (random.unit() < 0.5F ? 1.0F : -1.0F);
  nav::Trace way = town_.mesh.trace(here, nav::xz(here.position) + aside);
  if (way.blocked) way = town_.mesh.trace(here, nav::xz(here.position) - aside);
  visit.walk = WalkState::kUnderWay;
  town_.crowd.go(npc, {way.end, world::kArrivalM, kAsideM / 2});
}

void Visits::rest(Holder holder, Visit& visit) {
  if (town_.tick >= visit.since + kRestTicks) {
    visit.tried.clear();
    // It stays where it is while nothing has changed.
    if (choose_place(holder.npc, visit) != world::kNoPlace)
      return set_stage(holder, visit, Stage::kChoosing);
    visit.since = town_.tick;
  }
  if (visit.walk == WalkState::kNotSent) {
    Random random(town_.world.seed, town_.roster.id_of(holder.npc), purpose("rest"), town_.tick);
    visit.walk = WalkState::kUnderWay;
    town_.crowd.go(holder.npc,
                   town_.stations.waiting_spot(visit.place, town_.position(holder.npc), random));
  }
  tasks_.wake_at(holder.npc, visit.since + kRestTicks);
}

void Visits::finish(Holder holder, Visit& visit) {
  const bool succeeded = visit.result.value_or(false);
  const bool is_for_row = visit.is_for_row;
  if (is_for_row && !succeeded) return set_stage(holder, visit, Stage::kResting);
  tasks_.erase(holder);
  is_for_row ? activities_.start_row_here(holder.npc) : trees_.end_walk(holder.npc, succeeded);
}

}  // namespace townsfolk::sim
