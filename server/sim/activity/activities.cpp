#include "server/sim/activity/activities.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "server/sim/activity/obstacles.h"

namespace townsfolk::sim {

Activities::Activities(Town& town, Agenda& agenda, Reservations& reservations,
                       BehaviourTrees& trees, Nearby& nearby, Seats& seats)
    : town_(town),
      agenda_(agenda),
      reservations_(reservations),
      trees_(trees),
      seats_(seats),
      stacks_(town.roster.slot_count()),
      runner_(town, agenda, reservations, trees, nearby, seats, stacks_),
      section_(town, agenda, reservations, trees, seats, stacks_, runner_) {
  constexpr std::array kCallNames = {"call_1", "call_2", "call_3", "call_4", "call_5", "call_6"};
  static_assert(kCallNames.size() == kCallPriorities.size());
  for (std::size_t index = 0; town.world.is_social && index < kCallNames.size(); ++index) {
    calls_.push_back(add_kind({.name = kCallNames[index],
                               .priority = kCallPriorities[index],
                               .interrupts = ActivityKind::Interrupts::kAnyone,
                               .crosses_borders = false,
                               .is_call = true,
                               .on_event = [this, index](Slot npc, ActivityEvent event) {
                                 call_event({npc, calls_[index]}, event);
                               }}));
  }
  // Where the place only seemed reachable, it would be chosen again for ever.
  stranded.connect([this](Slot npc, PlaceId place) {
    if (!may_reach_place(town_, npc, place)) to_help_.insert(npc);
  });
  runner_.room_freed.connect([this] { room_was_freed_ = !cut_off_.empty(); });
  // Another build, or another district, may have other ground.
  town.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (entry == Entry::kExactRestore) return;
    for (const Slot npc : npcs) {
      if (is_stranded(npc)) to_help_.insert(npc);
    }
  });
  town.sections.add("stranded").exact([this](StateStream& stream) {
    stream.fields(retry_wanted_, room_was_freed_, to_help_, cut_off_);
    for (const absl::btree_set<Slot>* npcs : {&to_help_, &cut_off_}) {
      stream.require(npcs->empty() || npcs->rbegin()->index() < town_.roster.slot_count(),
                     "a stranded NPC");
    }
  });
}

bool Activities::is_performance(Slot npc, PlaceId place) const {
  if (place == world::kNoPlace) return false;
  const std::optional<world::EventRule>& event = town_.world.kind_of(place).event;
  return event && event->when == agenda_.row(npc).activity.tree;
}

bool Activities::is_performing(Slot npc) const {
  return is_at_row(npc) && is_performance(npc, town_.stations.place(npc));
}

bool Activities::may_start(Slot npc, ActivityId kind) const {
  using enum ActivityKind::Interrupts;
  const ActivityKind& wanted = stacks_.kind(kind);
  if (wanted.is_overlay) return !has(npc, kind);
  if (top_priority(npc) >= wanted.priority) return false;
  if (wanted.interrupts == kAnyone) return true;
  if (trees_.walk_handler != nullptr &&
      trees_.walk_handler->least_priority(npc) > wanted.priority) {
    return false;
  }
  if (town_.entities.indoors(npc)) return false;
  if (wanted.interrupts == kOutdoors || top(npc) != ActivityId::kSchedule) return true;
  const world::Row& row = agenda_.row(npc);
  if (wanted.interrupts == kAwake) return !is_performing(npc) && !(is_at_row(npc) && row.sleeps);
  const bool hurries = row.arrive_by && !has_arrived(npc);
  return row.interruptible && !row.sleeps && !hurries && !is_stranded(npc) &&
         !is_performance(npc, reservations_.room_of({npc}));
}

void Activities::start(Slot npc, ActivityId kind, Activity activity, Travel travel) {
  if (stacks_.kind(kind).is_overlay) {
    stacks_.add(npc, kind).activity = std::move(activity);
    return;
  }
  const bool replaces = top(npc) == kind || top_caller(npc) == kind;
  check(replaces || top_priority(npc) < stacks_.kind(kind).priority,
        "an activity starts only above those of lower priority");
  const bool leaves = stacks_.kind(kind).leaves_town;
  if (replaces) {
    remove_frame(npc, kind);
  } else if (leaves) {
    end_frames_if(
        npc, [](const ActivityKind& other) { return other.priority > 0 && !other.is_overlay; });
    runner_.stop(npc, ActivityId::kSchedule);
    reservations_.release_room({npc});
  } else {
    runner_.suspend(npc);
  }
  if (!replaces && !activity.tree && !activity.cause.empty()) {
    town_.decide(npc, Decision::Kind::kInterrupted, town_.stations.place(npc), 0, activity.cause);
  }
  if (activity.slot) runner_.reserve_slot({npc, kind}, {activity.place, *activity.slot});
  const PlaceId place = activity.slot ? world::kNoPlace : activity.place;
  stacks_.add(npc, kind).activity = std::move(activity);
  if (place != world::kNoPlace && !reservations_.has_room(place) &&
      !reservations_.is_inside(npc, place) && !stacks_.kind(kind).is_call) {
    take_reserved_seat(place, std::nullopt, stacks_.kind(kind).priority,
                       [&] { reservations_.reserve_at({npc, kind}, place); });
  }
  runner_.resume(npc, travel);
  if (replaces || leaves) runner_.serve_queues();
}

ActivityId Activities::top_caller(Slot npc) const {
  if (!stacks_.kind(top(npc)).is_call) return top(npc);
  ActivityId caller = ActivityId::kSchedule;
  for (const Frame& frame : stacks_.frames(npc)) {
    const ActivityKind& kind = stacks_.kind(frame.kind);
    if (!kind.is_call && !kind.is_overlay) caller = frame.kind;
  }
  return caller;
}

std::optional<ActivityId> Activities::next_call(Slot npc) const {
  const auto call = std::ranges::find_if(
      calls_, [&](ActivityId kind) { return stacks_.kind(kind).priority > top_priority(npc); });
  return call == calls_.end() ? std::nullopt : std::optional(*call);
}

std::vector<Activities::Holder> Activities::holders_of(Slot npc) const {
  std::vector<Holder> holders{{npc}};
  for (const Frame& frame : stacks_.frames(npc)) {
    if (frame.kind != ActivityId::kSchedule) holders.push_back({npc, frame.kind});
  }
  return holders;
}

bool Activities::waits_for_handler(Holder holder) const {
  const Frame* frame = stacks_.find(holder.npc, holder.activity);
  if (frame != nullptr && frame->progress) {
    return frame->progress->tree && frame->progress->tree->waits.waits_for_handler();
  }
  return top(holder.npc) == holder.activity && trees_.waits_for_handler(holder.npc);
}

std::optional<Activities::Holder> Activities::find_reserver(PlaceId place,
                                                            std::optional<std::uint32_t> number,
                                                            int priority) const {
  if (town_.world.kind_of(place).seats.empty() || reservations_.is_closed(place))
    return std::nullopt;
  const std::span<const Seats::Use> uses = seats_.uses_at(place);
  for (const Seats::Use& use : number ? uses.subspan(*number, 1) : uses) {
    if (!use.user.is_npc() || use.was_occupied) continue;
    const Slot npc = town_.roster.slot_of(use.user.id).value();
    std::vector<Holder> holders = holders_of(npc);
    std::erase_if(holders, [&](Holder each) { return !reservations_.counts_at(each, place); });
    if (holders.size() == 1 && stacks_.kind(holders[0].activity).priority < priority)
      return holders[0];
  }
  return std::nullopt;
}

PlaceId Activities::find_room(Slot npc, world::DestinationId go, ActivityId kind) {
  constexpr int kPlacesTriedMax = 8;
  const nav::GroundPoint from = town_.position(npc);
  const PlaceId free = reservations_.nearest_with_room(npc, go, from);
  if (free != world::kNoPlace || town_.world.seats.empty()) return free;
  std::optional<PlaceId> place = town_.places.nearest(npc, go, from);
  for (int tried = 0; tried < kPlacesTriedMax && place && place != world::kNoPlace; ++tried) {
    if (find_reserver(*place, std::nullopt, stacks_.kind(kind).priority)) return *place;
    if (world::is_own(go)) break;
    place = town_.world.destinations[go].index.next_open(
        nav::xz(from.position), town_.mesh.component(from.polygon), *place);
  }
  return world::kNoPlace;
}

bool Activities::take_reserved_seat(PlaceId place, std::optional<std::uint32_t> number,
                                    int priority, const std::function<void()>& take) {
  const std::optional<Holder> loser = find_reserver(place, number, priority);
  if (!loser) return false;
  town_.decide(loser->npc, Decision::Kind::kLostSeat, place);
  runner_.stop(loser->npc, loser->activity);
  reservations_.release_room(*loser);
  take();
  if (top(loser->npc) == loser->activity) runner_.resume(loser->npc);
  return true;
}

void Activities::send_away(Holder holder) {
  const Slot npc = holder.npc;
  if (holder.activity != ActivityId::kSchedule) {
    const Frame* frame = stacks_.find(npc, holder.activity);
    if (frame != nullptr) runner_.notify(npc, *frame, ActivityEvent::kNoWay);
    return deliver_events();
  }
  reservations_.release_room(holder);
  const std::vector<Agenda::Change> changes = agenda_.skip_ahead(npc);
  if (std::ranges::count(changes, npc, &Agenda::Change::npc) == 0) {
    // It has no other row, and so waits for the place to open.
    leave_row(npc, agenda_.row(npc));
    take_up_rows({&npc, 1}, Travel::kOnFoot);
  }
  begin_rows(changes);
}

void Activities::set_row_place(Slot npc, PlaceId place) {
  reservations_.release_room({npc});
  reservations_.reserve_uncounted(npc, place);
  town_.stations.set(npc, place, town_.position(npc));
}

void Activities::enter_row_place(Slot npc) {
  const PlaceId place = reservations_.room_of({npc});
  runner_.stop(npc, ActivityId::kSchedule);
  if (!town_.world.kind_of(place).has_room_for_keepers()) {
    reservations_.release_room({npc});
    reservations_.reserve_at({npc}, place);
  }
  runner_.resume(npc);
}

void Activities::start_row_here(Slot npc) {
  town_.stations.set(npc, town_.stations.place(npc), town_.position(npc));
  runner_.activate(npc, agenda_.late_s(npc));
}

void Activities::end_call_of(Slot npc, ActivityId kind) {
  for (const Frame& frame : stacks_.frames(npc)) {
    const ActivityKind& above = stacks_.kind(frame.kind);
    if (above.is_overlay || above.priority <= stacks_.kind(kind).priority) continue;
    if (above.is_call) remove_frame(npc, frame.kind);
    return;
  }
}

bool Activities::skip_walk(Slot npc, ActivityId kind) {
  if (top(npc) != kind || step(npc) != Step::kGoing) return false;
  start(npc, kind, stacks_.find(npc, kind)->activity, Travel::kAtOnce);
  return true;
}

// Every way out of an activity comes here, so no reservation can stay held.
void Activities::remove_frame(Slot npc, ActivityId kind) {
  if (!stacks_.kind(kind).is_overlay) end_call_of(npc, kind);
  runner_.stop(npc, kind);
  runner_.release_slot({npc, kind});
  reservations_.release_room({npc, kind});
  stacks_.remove(npc, kind);
}

void Activities::resume_top(Slot npc, Travel travel) {
  control_changed(npc);
  if (step(npc) != Step::kNew) return;
  // One that had arrived tells its owner once it is back there.
  const Frame* frame = stacks_.find(npc, top(npc));
  if (frame != nullptr && !stacks_.has_arrived(npc, frame->kind))
    runner_.notify(npc, *frame, ActivityEvent::kResumed);
  runner_.resume(npc, travel);
}

void Activities::end(Slot npc, ActivityId kind, Travel travel) {
  if (!has(npc, kind)) return;
  if (stacks_.kind(kind).is_overlay) return stacks_.remove(npc, kind);
  remove_frame(npc, kind);
  runner_.serve_queues();
  resume_top(npc, travel);
}

void Activities::end_in_place(Slot npc, ActivityId kind) {
  std::optional<ActivityId> below;
  for (const Frame& frame : stacks_.frames(npc)) {
    if (frame.kind == kind) break;
    if (!stacks_.kind(frame.kind).is_overlay) below = frame.kind;
  }
  Frame* frame = below && top(npc) == kind ? stacks_.find(npc, *below) : nullptr;
  if (frame != nullptr && frame->progress) {
    frame->progress->position = town_.position(npc);
    frame->progress->facing = town_.crowd.facing(npc);
    frame->progress->trip.reset();
  }
  end(npc, kind);
}

void Activities::end_frames_if(Slot npc, bool (*ends)(const ActivityKind&)) {
  for (std::size_t above = stacks_.frames(npc).size(); above > 0; --above) {
    const Frame& frame = stacks_.frames(npc)[above - 1];
    if (!ends(stacks_.kind(frame.kind))) continue;
    runner_.notify(npc, frame, ActivityEvent::kEnded);
    remove_frame(npc, frame.kind);
  }
}

void Activities::leave_row(Slot npc, const world::Row& ended) {
  end_frames_if(npc, [](const ActivityKind& kind) { return kind.ends_with_row; });
  end_call_of(npc, ActivityId::kSchedule);
  runner_.stop(npc, ActivityId::kSchedule, ended.activity.tree);
  stacks_.set_arrived(npc, ActivityId::kSchedule, false);
  // One who waits for room keeps its turn if the new row has the same destination.
  const world::DestinationId go = agenda_.row(npc).go;
  const PlaceId place = reservations_.room_of({npc});
  const auto has_other_use = [&] {
    const world::PlaceKind& kind = town_.world.kind_of(place);
    const bool is_same_template = agenda_.row(npc).activity.tree == ended.activity.tree;
    return !is_same_template && (kind.service || reservations_.is_uncounted({npc}));
  };
  const bool keeps = reservations_.is_waiting({npc})
                         ? go == ended.go
                         : reservations_.suits(npc, go, place) && !has_other_use();
  if (!keeps) reservations_.release_room({npc});
}

// Everyone has let go before anyone reserves, so a change of shift hands each room straight on.
void Activities::take_up_rows(std::span<const Slot> npcs, Travel travel) {
  runner_.serve_queues(travel);
  runner_.reserve_for_rows(npcs, travel);
  for (const Slot npc : npcs) resume_top(npc, travel);
}

void Activities::begin_rows(std::span<const Agenda::Change> changes) {
  std::vector<Slot> npcs;
  for (const auto& [npc, ended] : changes) {
    if (!has_arrived(npc) && !is_taken_from_day(npc)) {
      PlaceId place = reservations_.room_of({npc});
      if (place == world::kNoPlace)
        place = town_.places.nearest(npc, ended->go, town_.position(npc));
      town_.record(npc, {TraceEvent::Kind::kRowMissed, place, ended->activity.tree});
      town_.decide(npc, Decision::Kind::kGaveUp, place, ended->activity.tree);
    }
    leave_row(npc, *ended);
    npcs.push_back(npc);
  }
  take_up_rows(npcs, Travel::kOnFoot);
  deliver_events();
}

void Activities::skip_to_rows(const Agenda::Jumped& jumped) {
  std::vector<Slot> npcs;
  for (const auto& [npc, ended] : jumped.changes) {
    leave_row(npc, *ended);
    npcs.push_back(npc);
  }
  for (const Slot npc : jumped.npcs) {
    if (stacks_.frames(npc).empty()) continue;
    end_frames_if(npc, [](const ActivityKind& kind) { return !kind.survives_calendar_jump; });
    if (step(npc) == Step::kNew) npcs.push_back(npc);
  }
  take_up_rows(npcs, Travel::kAtOnce);
  deliver_events();
}

void Activities::change_schedule(Slot npc, std::shared_ptr<const world::Schedule> schedule) {
  const world::Row ended = agenda_.row(npc);
  agenda_.start(npc, std::move(schedule));
  const world::Row& row = agenda_.row(npc);
  if (row.go == ended.go && row.activity == ended.activity && !is_stranded(npc)) {
    return control_changed(npc);
  }
  leave_row(npc, ended);
  take_up_rows({&npc, 1}, town_.tick == 0 ? Travel::kAtOnce : Travel::kOnFoot);
}

void Activities::abandon_row(Slot npc) {
  runner_.stop(npc, ActivityId::kSchedule);
  reservations_.release_room({npc});
  runner_.serve_queues();
}

bool Activities::go_to_other_place(Slot npc, const std::function<bool(PlaceId)>& accepts,
                                   std::string_view cause) {
  check(top(npc) == ActivityId::kSchedule, "only the schedule goes to another place of its row");
  const PlaceId place =
      reservations_.nearest_with_room_if(npc, agenda_.row(npc).go, town_.position(npc), accepts);
  if (place == world::kNoPlace) return false;
  runner_.stop(npc, ActivityId::kSchedule);
  const bool is_uncounted = reservations_.is_uncounted({npc});
  reservations_.release_room({npc});
  is_uncounted ? reservations_.reserve_uncounted(npc, place)
               : reservations_.reserve_at({npc}, place);
  runner_.resume(npc, Travel::kOnFoot, cause);
  runner_.serve_queues();
  return true;
}

void Activities::help_stranded() {
  constexpr int kHelpedPerTickMax = 128;
  if (to_help_.empty() && std::exchange(retry_wanted_, false)) {
    ground_opened();
    for (std::uint32_t index = 0; index < town_.roster.slot_count(); ++index) {
      trees_.forget_stranding(Slot(index));
      if (is_stranded(Slot(index))) to_help_.emplace_hint(to_help_.end(), index);
    }
  }
  if (to_help_.empty() && std::exchange(room_was_freed_, false)) to_help_.swap(cut_off_);
  for (int helped = 0; helped < kHelpedPerTickMax && !to_help_.empty(); ++helped) {
    const Slot npc = to_help_.extract(to_help_.begin()).value();
    cut_off_.erase(npc);
    if (!is_stranded(npc)) continue;
    if (go_to_other_place(npc, [&](PlaceId place) { return may_reach_place(town_, npc, place); },
                          {}))
      continue;
    // Its own place may be open again, and full.
    if (!may_reach_place(town_, npc, town_.stations.place(npc))) {
      cut_off_.insert(npc);
      continue;
    }
    runner_.stop(npc, ActivityId::kSchedule);
    runner_.resume(npc);
  }
}

void Activities::remove(Slot npc, Ending ending) {
  if (ending == Ending::kDropTrees) {
    trees_.discard(npc);
    for (const Frame& frame : stacks_.frames(npc)) {
      std::optional<Progress>& progress = stacks_.find(npc, frame.kind)->progress;
      if (progress) progress->tree.reset();
    }
  }
  while (!stacks_.frames(npc).empty() && stacks_.frames(npc).back().kind != ActivityId::kSchedule) {
    remove_frame(npc, stacks_.frames(npc).back().kind);
  }
  // After damaged state, the NPC may have been loaded no further than its body.
  if (agenda_.has_row(npc)) remove_frame(npc, ActivityId::kSchedule);
  stacks_.clear(npc);
  section_.forget(npc);
  agenda_.remove(npc);
  trees_.reset_attributes(npc);
  town_.stations[npc] = {};
  runner_.serve_queues();
}

void Activities::end_walks(std::span<const nav::Arrival> arrivals) {
  const auto fetch = [&](const nav::Arrival& arrival) {
    stacks_.prefetch(Slot(arrival.agent));
    trees_.prefetch(Slot(arrival.agent));
    aoi::prefetch(&town_.stations[Slot(arrival.agent)]);
    if (trees_.walk_handler != nullptr) trees_.walk_handler->prefetch(Slot(arrival.agent));
  };
  for_each_fetched(arrivals, fetch, [&](const nav::Arrival& arrival) {
    runner_.end_walk(Slot(arrival.agent), arrival.reached);
  });
}

void Activities::deliver_events() {
  for (settling(); runner_.has_events(); settling()) {
    for (const auto& [npc, kind, serial, what] : runner_.take_events()) {
      const Frame* frame = stacks_.find(npc, kind);
      const bool is_current = what == ActivityEvent::kEnded
                                  ? frame == nullptr && town_.roster.is_living(npc)
                                  : frame != nullptr && frame->serial == serial;
      if (is_current) stacks_.kind(kind).on_event(npc, what);
    }
  }
}

void Activities::check_invariants() const {
  for (const auto [npc, kind] : reservations_.check_holders()) {
    check(town_.roster.is_living(npc) && (kind == ActivityId::kSchedule || has(npc, kind)),
          "a reservation belongs to an activity that has not ended");
    const Frame* frame = stacks_.find(npc, kind);
    const bool runs =
        (top(npc) == kind && trees_.has_tree(npc)) || (frame != nullptr && frame->progress);
    check(!reservations_.slot_of({npc, kind}) || runs || (frame != nullptr && frame->activity.slot),
          "a slot belongs to a spectator or to a tree that has not stopped");
  }
  for (const Slot npc : town_.roster.living()) {
    check(step(npc) != Step::kNew, "every NPC does something");
    check(reservations_.is_waiting({npc, top(npc)}) == (step(npc) == Step::kWaiting),
          "an NPC waits just while it is in a queue");
    const Frame* frame = stacks_.find(npc, top(npc));
    check((frame != nullptr && frame->progress) == (step(npc) == Step::kReturning),
          "the top activity holds progress just while it walks back");
    const bool walks = step(npc) == Step::kGoing || step(npc) == Step::kReturning;
    const bool is_led = trees_.walk_handler != nullptr && trees_.walk_handler->leads(npc);
    check(!walks || is_led || town_.crowd.goal(npc), "an NPC that is on its way has a goal");
    check(!trees_.waits_for_handler(npc) || is_led || town_.crowd.goal(npc),
          "a tree waits only for a walk that will end");
    check(!trees_.has_tree(npc) || step(npc) == Step::kActive,
          "only an active activity runs a tree");
  }
}

bool Activities::may_cross_border(Slot npc) const {
  return !reservations_.holds_slot(npc) &&
         std::ranges::all_of(stacks_.frames(npc), [&](const Frame& frame) {
           return stacks_.kind(frame.kind).crosses_borders;
         });
}

bool Activities::has_failed(Slot npc) const {
  return step(npc) == Step::kActive && runner_.tree_of(npc, top(npc)) != nullptr &&
         !town_.entities.indoors(npc) && !trees_.has_tree(npc);
}

std::string Activities::status(Slot npc) const {
  const ActivityKind& kind = stacks_.kind(top(npc));
  std::string step = describe_step(npc);
  town_.hooks.describe(npc, step);
  if (!kind.replaces_day) return step;
  const std::string& reason = stacks_.find(npc, top(npc))->activity.status;
  if (!kind.leaves_town) {
    return fmt::format("{}, because of the {} {}", step, kind.name, reason);
  }
  return fmt::format("{}, because {}",
                     town_.entities.indoors(npc) ? "out of the town" : "on the way out of the town",
                     reason);
}

std::string Activities::describe_step(Slot npc) const {
  // A tree may have taken the NPC indoors at another place.
  const bool is_elsewhere =
      town_.entities.indoors(npc) && !runner_.ends_indoors(npc, town_.stations.place(npc));
  const PlaceId indoors = is_elsewhere ? town_.nearest_indoor_place(npc) : world::kNoPlace;
  const std::string& place =
      town_.world.places[indoors != world::kNoPlace ? indoors : town_.stations.place(npc)].name;
  const std::string& activity = town_.world.templates[runner_.tree_id_of(npc, top(npc))];
  if (has_failed(npc)) return fmt::format("doing nothing: the template {} failed", activity);
  if (step(npc) == Step::kWaiting) {
    const bool is_closed = reservations_.is_closed(town_.stations.place(npc));
    return fmt::format("waiting by {} {} {}", place,
                       is_closed ? "until it opens, to" : "for room to", activity);
  }
  if (trees_.is_stranded(npc)) {
    return fmt::format("stranded at {}: no way leads to where {} goes next{}", place, activity,
                       describe_obstacle(town_, npc, town_.stations.place(npc)));
  }
  if (top(npc) != ActivityId::kSchedule && !stacks_.kind(top(npc)).replaces_day) {
    const Activity& own = stacks_.find(npc, top(npc))->activity;
    if (!own.slot) return own.status;
    return (step(npc) == Step::kActive ? "at " : "on the way to ") + own.status;
  }
  switch (step(npc)) {
    case Step::kGoing:
      return fmt::format("on the way to {}, to {}", place, activity);
    case Step::kReturning:
      return fmt::format("on the way back to {}, to go on with {}", place, activity);
    case Step::kStranded:
      return fmt::format("stranded: no way leads to {}{}", place,
                         describe_obstacle(town_, npc, town_.stations.place(npc)));
    default:
      return fmt::format("{} at {}{}", activity, place,
                         town_.entities.indoors(npc)  ? ", indoors"
                         : town_.crowd.is_seated(npc) ? ", seated"
                                                      : "");
  }
}

}  // namespace townsfolk::sim
