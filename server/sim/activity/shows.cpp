#include "server/sim/activity/shows.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "server/sim/activity/obstacles.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

// The lists report a square and reach is a circle, so those in its corners are looked at again
// this often, as are those who were asleep or busy.
constexpr proto::Tick kReviewTicks = 5;
// A walk that was too long is measured again this often.
constexpr proto::Tick kRemeasureTicks = 8 * kReviewTicks;
constexpr float kWalkInReachesMax = 2;
// A diversion that takes more search than this is too long anyway.
constexpr float kWalkWorkPerReachM = 10;

}  // namespace

float off_stage_m(const world::World& world, PlaceId stage, glm::vec3 position, float reach_m) {
  constexpr float kStageRadiusMinM = 2;
  constexpr float kStageHeadroomM = 2;
  const glm::vec3 gap = position - world.places[stage].ground.position;
  const float radius_m = std::max({world.kind_of(stage).radius_m, kStageRadiusMinM, reach_m});
  const float aside_m = nav::xz_length(nav::xz(gap)) - radius_m;
  return world.mesh->is_flat() ? aside_m : std::max(aside_m, std::abs(gap.y) - kStageHeadroomM);
}

Shows::Shows(Town& town, Nearby& nearby, Reservations& reservations, BehaviourTrees& trees,
             Activities& activities)
    : town_(town),
      nearby_(nearby),
      owner_(nearby.add_owner(std::bind_front(&Shows::notice, this))),
      reservations_(reservations),
      trees_(trees),
      activities_(activities),
      watching_(activities.add_kind({.name = "show",
                                     .priority = kShowPriority,
                                     .ends_with_row = true,
                                     .crosses_borders = false,
                                     .on_event = [this](Slot npc, ActivityEvent event) {
                                       if (event == ActivityEvent::kNoWay)
                                         activities_.end(npc, watching_);
                                     }})) {
  activities.row_running.connect(std::bind_front(&Shows::set_performing, this));
  activities.slot_freed.connect([this](PlaceId stage) {
    if (const auto show = shows_.find(stage); show != shows_.end())
      set_looking(stage, show->second, true);
  });
  town.sections.add("shows")
      .town<saved::Shows>(std::bind_front(&Shows::save, this), std::bind_front(&Shows::load, this))
      .exact(std::bind_front(&Shows::serialize_exact, this));
  town.hooks.entered.connect(std::bind_front(&Shows::on_entered, this));
  town.hooks.leaving.connect(std::bind_front(&Shows::forget, this));
}

bool Shows::may_be_invited(Slot npc) const {
  return activities_.top(npc) == ActivityId::kSchedule && activities_.may_start(npc, watching_);
}

// It counts only while the NPC is on the stage and its template runs.
void Shows::set_performing(Slot npc, PlaceId stage, bool performing) {
  if (!town_.world.kind_of(stage).event) return;
  if (!performing) {
    performers_.erase({stage, npc});
    // One whose performance is only suspended stays called off.
    if (activities_.stacks().find(npc, ActivityId::kSchedule) == nullptr) called_off_.erase(npc);
  } else if (activities_.is_performing(npc) && !called_off_.contains(npc)) {
    performers_.emplace(stage, npc);
  }
  stages_to_review_.insert(stage);
}

void Shows::set_guest(proto::AvatarId avatar, PlaceId stage, bool performing) {
  if (performing) {
    guests_.emplace(stage, avatar);
  } else {
    guests_.erase({stage, avatar});
  }
  stages_to_review_.insert(stage);
}

void Shows::call_off(PlaceId stage) {
  auto performer = performers_.lower_bound({stage, Slot(0)});
  for (; performer != performers_.end() && performer->first == stage;
       performer = performers_.erase(performer)) {
    called_off_.insert(performer->second);
  }
  guests_.erase(guests_.lower_bound({stage, 0}), guests_.lower_bound({stage + 1, 0}));
  stages_to_review_.insert(stage);
}

// The NPC's slot will be somebody else's.
void Shows::forget(Slot npc) {
  called_off_.erase(npc);
  for (auto& [stage, show] : shows_) {
    show.answered.erase(npc);
    show.candidates.erase(npc);
    show.too_far.erase(npc);
  }
}

void Shows::advance() {
  // A performer can leave or come back with no change of row: its tree may walk it away, or end.
  for (auto entry = performers_.begin();
       town_.tick % kReviewTicks == 0 && entry != performers_.end();
       entry = performers_.lower_bound({entry->first + 1, Slot(0)})) {
    stages_to_review_.insert(stages_to_review_.end(), entry->first);
  }
  open_and_close();
  for (const PlaceId stage : std::vector(looking_.begin(), looking_.end())) {
    Show& show = shows_.at(stage);
    const bool review_is_due = (town_.tick + stage) % kReviewTicks == 0;
    if (!std::exchange(show.has_new_candidates, false) && !review_is_due) continue;
    if ((town_.tick + stage) % kRemeasureTicks == 0) show.too_far.clear();
    fill_slots(stage, show);
    if (!has_free_slot(stage)) set_looking(stage, show, false);
  }
}

void Shows::open_and_close() {
  for (const PlaceId stage : std::exchange(stages_to_review_, {})) {
    if (const auto show = shows_.find(stage); show != shows_.end()) {
      if (!find_performer(stage, show->second)) close(stage);
    } else if (Show fresh{.opened = town_.tick}; find_performer(stage, fresh)) {
      Show& opened = shows_[stage] = std::move(fresh);
      set_looking(stage, opened, has_free_slot(stage));
      announce(stage, opened, true);
    }
  }
}

bool Shows::has_free_slot(PlaceId stage) {
  return reservations_.nearest_free_slot(stage, {}).has_value();
}

bool Shows::is_on_stage(Slot npc, PlaceId stage) const {
  // The stage includes the ring of slots, and any throng of performers that overflows the place.
  const nav::WalkGoal post = town_.stations.post(npc);
  const glm::vec3 centre = town_.world.places[stage].ground.position;
  const float reach_m =
      std::max(town_.world.kind_of(stage).slot_ring_radius_m,
               nav::distance_between(post.point.position, centre) + post.settle_m);
  const float slack_m = shows_.contains(stage) ? kStageSlackM : 0;
  return off_stage_m(town_.world, stage, town_.position(npc).position, reach_m) <= slack_m &&
         (trees_.is_running(npc) || town_.entities.indoors(npc));
}

// Gives kNoSlot if nobody is.
Slot Shows::npc_on_stage(PlaceId stage, Slot preferred) const {
  if (performers_.contains({stage, preferred}) && is_on_stage(preferred, stage)) return preferred;
  for (auto entry = performers_.lower_bound({stage, Slot(0)});
       entry != performers_.end() && entry->first == stage; ++entry) {
    if (is_on_stage(entry->second, stage)) return entry->second;
  }
  return kNoSlot;
}

// Leaves the last one named if nobody performs.
bool Shows::find_performer(PlaceId stage, Show& show) const {
  const Slot npc = npc_on_stage(stage, show.performer);
  const bool has_npc = npc != kNoSlot;
  const auto after_guests = guests_.lower_bound({stage + 1, 0});
  const bool has_guest = after_guests != guests_.begin() && std::prev(after_guests)->first == stage;
  if (!has_npc && !has_guest) return false;
  show.performer = npc;
  show.guest = has_npc ? proto::kNoAvatar : std::prev(after_guests)->second;
  return true;
}

void Shows::close(PlaceId stage) {
  Show& show = shows_.at(stage);
  set_looking(stage, show, false);
  announce(stage, show, false);
  shows_.erase(stage);
  for (const auto [npc, activity] : reservations_.slot_holders(stage)) {
    if (activity != watching_) continue;
    town_.decide(npc, Decision::Kind::kShowEnded, stage);
    activities_.end(npc, watching_);
  }
}

void Shows::announce(PlaceId stage, const Show& show, bool opened) {
  town_.record(show.performer,
               {opened ? TraceEvent::Kind::kEventOpened : TraceEvent::Kind::kEventClosed, stage,
                town_.world.kind_of(stage).event->when});
  publish(stage, show, opened);
}

void Shows::publish(PlaceId stage, const Show& show, bool opened) {
  const proto::NpcId performer =
      show.performer == kNoSlot ? proto::kNoNpc : town_.roster.id_of(show.performer);
  const proto::NameId activity = world::activity_id(town_.world.kind_of(stage).event->when);
  town_.replicator.announce({stage, opened, performer, activity, show.guest});
}

void Shows::show_everyone() {
  for (const auto& [stage, show] : shows_) publish(stage, show, true);
}

void Shows::set_looking(PlaceId stage, Show& show, bool looking) {
  if (show.observer.has_value() == looking) return;
  if (looking) {
    show.observer = nearby_.add(owner_, stage, town_.world.places[stage].ground.position,
                                town_.world.kind_of(stage).event->reach_m);
    looking_.insert(stage);
  } else {
    nearby_.remove(*std::exchange(show.observer, std::nullopt));
    looking_.erase(stage);
    show.candidates.clear();
  }
}

void Shows::notice(PlaceId stage, Slot npc, aoi::Change change) {
  Show& show = shows_.at(stage);
  if (change == aoi::Change::kLeave) {
    show.candidates.erase(npc);
  } else if (!show.answered.contains(npc)) {
    show.candidates.insert(npc);
    show.has_new_candidates = true;
  }
}

// The draw is keyed by the show, so that being asked again is not a second chance.
bool Shows::is_willing(Slot npc, PlaceId stage, const Show& show) const {
  constexpr std::uint64_t kUse = purpose("willingness");
  Invitation invitation{npc, stage, show.performer, town_.world.kind_of(stage).event->willingness};
  inviting(invitation);
  Random random(town_.world.seed, town_.roster.shared_id_of(npc), kUse,
                combine(stage, show.opened));
  return random.unit() < invitation.chance;
}

bool Shows::is_in_reach(Slot npc, PlaceId stage) const {
  const nav::GroundPoint& centre = town_.world.places[stage].ground;
  const nav::GroundPoint& at = town_.position(npc);
  return nav::distance_between(at.position, centre.position) <=
             town_.world.kind_of(stage).event->reach_m &&
         (town_.mesh.component(at.polygon) == town_.mesh.component(centre.polygon) ||
          town_.crowd.has_own_ground(npc)) &&
         town_.crowd.may_reach(npc, at, centre, town_.world.kind_of(stage).slot_ring_radius_m);
}

std::optional<float> Shows::walk_m(Slot npc, PlaceId stage) const {
  const world::PlaceKind& kind = town_.world.kind_of(stage);
  const auto work_max =
      static_cast<std::uint32_t>(kWalkWorkPerReachM * std::max(kind.event->reach_m, 30.0F));
  const float length_m =
      town_.crowd
          .measure_walk(npc, town_.position(npc), town_.world.places[stage].ground,
                        kind.slot_ring_radius_m, work_max)
          .length_m;
  return length_m <= kWalkInReachesMax * kind.event->reach_m ? std::optional(length_m)
                                                             : std::nullopt;
}

void Shows::ask(Slot npc, PlaceId stage, Show& show) {
  const auto slot = slot_in_reach(town_, reservations_, npc, stage);
  if (!slot) return town_.decide(npc, Decision::Kind::kNoFreeSlot, stage);
  show.candidates.erase(npc);
  show.answered.insert(npc);
  if (!is_willing(npc, stage, show)) return town_.decide(npc, Decision::Kind::kUnwilling, stage);
  town_.decide(npc, Decision::Kind::kAccepted, stage);
  watch(npc, *slot);
}

void Shows::watch(Slot npc, Reservations::PlaceSlot slot) {
  activities_.start(npc, watching_,
                    {.place = slot.place,
                     .tree = town_.world.kind_of(slot.place).event->invite,
                     .status = "the show at " + town_.world.places[slot.place].name,
                     .slot = slot.number});
}

void Shows::fill_slots(PlaceId stage, Show& show) {
  std::vector<std::pair<float, Slot>> by_distance;
  for (const Slot npc : show.candidates) {
    if (!is_in_reach(npc, stage) || reservations_.holds_slot(npc) || !may_be_invited(npc) ||
        show.too_far.contains(npc)) {
      continue;
    }
    if (const std::optional<float> length_m = walk_m(npc, stage)) {
      by_distance.emplace_back(*length_m, npc);
    } else {
      show.too_far.insert(npc);
    }
  }
  std::ranges::sort(by_distance);
  for (const auto& [distance_m, npc] : by_distance) ask(npc, stage, show);
}

std::vector<std::pair<PlaceId, bool>> Shows::within_reach(Slot npc) const {
  std::vector<std::pair<PlaceId, bool>> stages;
  for (const auto& [stage, show] : shows_) {
    if (is_in_reach(npc, stage) && !show.answered.contains(npc) && walk_m(npc, stage)) {
      stages.emplace_back(stage, !show.observer);
    }
  }
  return stages;
}

void Shows::save(saved::Shows& out, SnapshotWriter& writer) const {
  const Roster& roster = town_.roster;
  for (const auto& [stage, show] : shows_) {
    saved::Shows::Show& written = *out.add_shows();
    written.set_stage(writer.place(stage));
    written.set_opened_tick(show.opened);
    if (roster.is_living(show.performer)) written.set_performer(roster.id_of(show.performer));
    for (const Slot npc : show.answered) written.add_answered(roster.id_of(npc));
  }
  for (const auto& [stage, avatar] : guests_) {
    saved::Shows::Guest& written = *out.add_guests();
    written.set_stage(writer.place(stage));
    written.set_avatar(avatar);
  }
  for (const Slot npc : called_off_) out.add_called_off(roster.id_of(npc));
}

void Shows::load(const saved::Shows& in, const SnapshotReader& reader) {
  const auto find_stage = [&](std::uint32_t name) {
    const PlaceId place = reader.place(name);
    return place != world::kNoPlace && town_.world.kind_of(place).event ? std::optional(place)
                                                                        : std::nullopt;
  };
  const auto add_living = [&](const auto& ids, absl::btree_set<Slot>& npcs) {
    for (const proto::NpcId id : ids) {
      if (const std::optional<Slot> npc = town_.roster.slot_of(id)) npcs.insert(*npc);
    }
  };
  for (const saved::Shows::Show& saved : in.shows()) {
    const std::optional<PlaceId> stage = find_stage(saved.stage());
    if (!stage) continue;
    Show& show = shows_[*stage];
    show.opened = reader.tick(saved.opened_tick());
    if (saved.has_performer())
      show.performer = town_.roster.slot_of(saved.performer()).value_or(kNoSlot);
    add_living(saved.answered(), show.answered);
  }
  for (const saved::Shows::Guest& guest : in.guests()) {
    if (const auto stage = find_stage(guest.stage())) guests_.emplace(*stage, guest.avatar());
  }
  add_living(in.called_off(), called_off_);
}

void Shows::serialize_exact(StateStream& stream) {
  stream.fields(stages_to_review_);
  for (const PlaceId stage : stages_to_review_) {
    stream.require(stage < town_.world.places.size() && town_.world.kind_of(stage).event,
                   "a stage");
  }
  for (auto& [stage, show] : shows_) {
    stream.fields(show.guest, show.observer, show.candidates, show.too_far,
                  show.has_new_candidates);
    if (!stream.reading()) continue;
    const auto lives = [&](Slot npc) { return town_.roster.is_living(npc); };
    stream.require(std::ranges::all_of(show.candidates, lives) &&
                       (!show.observer || nearby_.belongs_to(*show.observer, owner_, stage)),
                   "a show");
    if (show.observer) looking_.insert(stage);
  }
  if (stream.reading()) {
    stream.require(nearby_.count(owner_) == looking_.size(), "the number of shows with room");
  }
}

void Shows::on_entered(std::span<const Slot> npcs, Entry entry) {
  for (const Slot npc : npcs) {
    if (!activities_.is_performing(npc) || called_off_.contains(npc)) continue;
    performers_.emplace(town_.stations.place(npc), npc);
    if (entry != Entry::kExactRestore) stages_to_review_.insert(town_.stations.place(npc));
  }
  if (entry == Entry::kReload) {
    for (auto& [stage, show] : shows_) {
      stages_to_review_.insert(stage);
      set_looking(stage, show, has_free_slot(stage));
    }
    for (const auto& [stage, avatar] : guests_) stages_to_review_.insert(stage);
    open_and_close();
  }
  if (entry == Entry::kExactRestore) return;
  // A spectator leaves a show that is over, and takes up a template that the world has changed.
  for (const Slot npc : npcs) {
    const Frame* frame = activities_.stacks().find(npc, watching_);
    if (frame == nullptr) continue;
    const Activity& watched = frame->activity;
    const bool is_open = watched.slot && shows_.contains(watched.place);
    if (is_open && watched.tree == town_.world.kind_of(watched.place).event->invite) continue;
    if (is_open && activities_.top(npc) == watching_) {
      watch(npc, {watched.place, *watched.slot});
    } else {
      activities_.end(npc, watching_);
    }
  }
}

}  // namespace townsfolk::sim
