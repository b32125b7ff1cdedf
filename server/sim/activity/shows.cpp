#include "server/sim/activity/shows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace townsfolk::sim {
namespace {

// The lists report a square and reach is a circle, so those in its corners are looked at again
// this often, as are those who were asleep or busy.
constexpr proto::Tick kReviewTicks = 5;

}  // namespace

float off_stage_m(const world::World& world, PlaceId stage, glm::vec3 position, float reach_m) {
  constexpr float kStageRadiusMinM = 2;
  constexpr float kStageHeadroomM = 2;
  const glm::vec3 gap = position - world.places[stage].ground.position;
  const float radius_m = std::max({world.kind_of(stage).radius_m, kStageRadiusMinM, reach_m});
  const float aside_m = nav::xz_length(nav::xz(gap)) - radius_m;
  return world.mesh->is_flat() ? aside_m : std::max(aside_m, std::abs(gap.y) - kStageHeadroomM);
}

bool Shows::is_performance(PlaceId place, behaviour::TreeId activity) const {
  const std::optional<world::EventRule>& event = town_.world.kind_of(place).event;
  return event && event->when == activity;
}

void Shows::set_performing(NpcId npc, PlaceId stage, bool performing) {
  if (performing) {
    performers_.emplace(stage, npc);
  } else {
    performers_.erase({stage, npc});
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
  performers_.erase(performers_.lower_bound({stage, 0}), performers_.lower_bound({stage + 1, 0}));
  guests_.erase(guests_.lower_bound({stage, 0}), guests_.lower_bound({stage + 1, 0}));
  stages_to_review_.insert(stage);
}

void Shows::forget(NpcId npc) {
  for (auto& [stage, show] : shows_) {
    show.answered.erase(npc);
    show.candidates.erase(npc);
  }
}

void Shows::leave(NpcId npc) {
  const auto held = held_.find(npc);
  if (held == held_.end()) return;
  const auto [stage, number] = held->second;
  held_.erase(held);
  town_.record(
      {.kind = TraceEvent::Kind::kSlotReleased, .npc = npc, .place = stage, .slot = number});
  if (const auto show = shows_.find(stage); show != shows_.end()) {
    std::ranges::find(show->second.slots, number, &Slot::number)->holder.reset();
    set_looking(stage, show->second, true);
  }
}

std::vector<Shows::Slot> Shows::find_slots(PlaceId stage) const {
  std::vector<Slot> slots;
  const world::PlaceKind& kind = town_.world.kind_of(stage);
  for (std::uint32_t number = 0; number < kind.slots; ++number) {
    const auto ground =
        world::slot_ground(town_.mesh, town_.world.places[stage].ground, kind, number);
    if (!ground) continue;
    Slot& slot = slots.emplace_back(Slot{static_cast<std::uint16_t>(number), *ground});
    const auto claimed = claimed_.find({stage, slot.number});
    if (claimed != claimed_.end()) slot.holder = claimed->second.npc;
  }
  return slots;
}

Shows::Slot* Shows::nearest_free(std::vector<Slot>& slots, glm::vec3 from) {
  const auto nearest = std::ranges::min_element(slots, {}, [&](const Slot& each) {
    return each.holder ? std::numeric_limits<float>::infinity()
                       : nav::distance_between(each.ground.position, from);
  });
  return nearest == slots.end() || nearest->holder ? nullptr : &*nearest;
}

void Shows::hold(NpcId npc, PlaceId stage, Slot& slot) {
  slot.holder = npc;
  held_[npc] = {stage, slot.number};
  town_.record(
      {.kind = TraceEvent::Kind::kSlotClaimed, .npc = npc, .place = stage, .slot = slot.number});
}

bool Shows::claim(NpcId npc) {
  if (held_.contains(npc)) return true;
  const PlaceId place = town_.stations.place(npc);
  const auto show = shows_.find(place);
  std::vector<Slot> without_show;
  if (show == shows_.end()) without_show = find_slots(place);
  Slot* slot = nearest_free(show == shows_.end() ? without_show : show->second.slots,
                            town_.position(npc).position);
  if (slot == nullptr) return false;
  hold(npc, place, *slot);
  claimed_[{place, slot->number}] = {npc, town_.stations.post(npc).point};
  town_.stations.set(npc, place, slot->ground);
  return true;
}

void Shows::unclaim(NpcId npc) {
  const auto held = held_.find(npc);
  if (held == held_.end()) return;
  const auto claimed = claimed_.find({held->second.stage, held->second.number});
  if (claimed == claimed_.end()) return;
  town_.stations.set(npc, held->second.stage, claimed->second.old_post);
  claimed_.erase(claimed);
  leave(npc);
}

std::vector<NpcId> Shows::open_and_close() {
  if (town_.tick % kReviewTicks == 0) review_stages_with_performers();
  std::vector<NpcId> dismissed;
  for (const PlaceId stage : std::exchange(stages_to_review_, {})) {
    if (const auto show = shows_.find(stage); show != shows_.end()) {
      if (!find_performer(stage, show->second)) close(stage, dismissed);
    } else if (Show fresh; find_performer(stage, fresh)) {
      open(stage, std::move(fresh));
    }
  }
  return dismissed;
}

// A performer can leave or come back with no change of row: its tree may walk it away, or end.
void Shows::review_stages_with_performers() {
  for (auto entry = performers_.begin(); entry != performers_.end();
       entry = performers_.lower_bound({entry->first + 1, 0})) {
    stages_to_review_.insert(stages_to_review_.end(), entry->first);
  }
}

bool Shows::is_on_stage(NpcId npc, PlaceId stage) const {
  // The stage includes the ring of slots, and any throng of performers that overflows the place.
  const nav::Goal post = town_.stations.post(npc);
  const glm::vec3 centre = town_.world.places[stage].ground.position;
  const float reach_m =
      std::max(town_.world.kind_of(stage).slot_ring_radius_m,
               nav::distance_between(post.point.position, centre) + post.settle_m);
  const float slack_m = shows_.contains(stage) ? kStageSlackM : 0;
  return off_stage_m(town_.world, stage, town_.position(npc).position, reach_m) <= slack_m &&
         runs_template(npc);
}

// Gives kNoNpc if nobody is.
NpcId Shows::npc_on_stage(PlaceId stage, NpcId preferred) const {
  if (performers_.contains({stage, preferred}) && is_on_stage(preferred, stage)) return preferred;
  for (auto entry = performers_.lower_bound({stage, 0});
       entry != performers_.end() && entry->first == stage; ++entry) {
    if (is_on_stage(entry->second, stage)) return entry->second;
  }
  return proto::kNoNpc;
}

// Leaves the last one named if nobody performs.
bool Shows::find_performer(PlaceId stage, Show& show) const {
  const NpcId npc = npc_on_stage(stage, show.performer);
  const bool has_npc = npc != proto::kNoNpc;
  const auto after_guests = guests_.lower_bound({stage + 1, 0});
  const bool has_guest = after_guests != guests_.begin() && std::prev(after_guests)->first == stage;
  if (!has_npc && !has_guest) return false;
  show.performer = npc;
  show.guest = has_npc ? proto::kNoAvatar : std::prev(after_guests)->second;
  return true;
}

void Shows::open(PlaceId stage, Show fresh) {
  Show& show = shows_[stage] = std::move(fresh);
  show.opened = town_.tick;
  show.slots = find_slots(stage);
  set_looking(stage, show, !show.slots.empty());
  announce(stage, show, true);
}

void Shows::close(PlaceId stage, std::vector<NpcId>& dismissed) {
  Show& show = shows_.at(stage);
  for (const Slot& slot : show.slots) {
    if (!slot.holder || claimed_.contains({stage, slot.number})) continue;
    dismissed.push_back(*slot.holder);
    town_.decide(*slot.holder, Decision::Kind::kShowEnded, stage);
  }
  set_looking(stage, show, false);
  announce(stage, show, false);
  shows_.erase(stage);
}

void Shows::announce(PlaceId stage, const Show& show, bool opened) {
  const behaviour::TreeId activity = town_.world.kind_of(stage).event->when;
  town_.record({opened ? TraceEvent::Kind::kEventOpened : TraceEvent::Kind::kEventClosed,
                show.performer, stage, activity});
  town_.replicator.announce(
      proto::PlaceEvent{stage, opened, show.performer, world::activity_id(activity), show.guest});
}

void Shows::set_looking(PlaceId stage, Show& show, bool looking) {
  if (show.observer.has_value() == looking) return;
  if (looking) {
    show.observer =
        nearby_.add({Nearby::Owner::Kind::kStage, stage}, town_.world.places[stage].ground.position,
                    town_.world.kind_of(stage).event->reach_m);
    looking_.insert(stage);
  } else {
    nearby_.remove(*std::exchange(show.observer, std::nullopt));
    looking_.erase(stage);
    show.candidates.clear();
  }
}

void Shows::notice(PlaceId stage, const aoi::Event& event) {
  Show& show = shows_.at(stage);
  if (event.change == aoi::Change::kLeave) {
    show.candidates.erase(event.entity);
  } else if (!show.answered.contains(event.entity)) {
    show.candidates.insert(event.entity);
    show.has_new_candidates = true;
  }
}

// Keyed by the show, so that being asked again is not a second chance.
bool Shows::is_willing(NpcId npc, PlaceId stage, const Show& show) const {
  constexpr std::uint64_t kUse = purpose("willingness");
  const float base = town_.world.kind_of(stage).event->willingness;
  return Random(town_.world.seed, town_.roster.id_of(npc), kUse, combine(stage, show.opened))
             .unit() < (willingness ? willingness(npc, stage, show.performer, base) : base);
}

std::optional<float> Shows::distance_in_reach_m(NpcId npc, PlaceId stage) const {
  const nav::GroundPoint& centre = town_.world.places[stage].ground;
  const nav::GroundPoint& at = town_.position(npc);
  const float distance_m = nav::distance_between(at.position, centre.position);
  if (distance_m > town_.world.kind_of(stage).event->reach_m ||
      town_.mesh.component(at.polygon) != town_.mesh.component(centre.polygon) ||
      !town_.crowd.may_reach(at, centre)) {
    return std::nullopt;
  }
  return distance_m;
}

void Shows::ask(NpcId npc, PlaceId stage, Show& show, std::vector<Invitation>& invited) {
  Slot* slot = nearest_free(show.slots, town_.position(npc).position);
  if (slot == nullptr) {
    town_.decide(npc, Decision::Kind::kNoFreeSlot, stage);
    return;
  }
  show.candidates.erase(npc);
  show.answered.insert(npc);
  if (!is_willing(npc, stage, show)) {
    town_.decide(npc, Decision::Kind::kUnwilling, stage);
    return;
  }
  hold(npc, stage, *slot);
  invited.push_back({npc, stage, slot->ground});
  town_.decide(npc, Decision::Kind::kAccepted, stage);
}

void Shows::fill_slots(PlaceId stage, Show& show, const std::function<bool(NpcId)>& may_come,
                       std::vector<Invitation>& invited) {
  std::vector<std::pair<float, NpcId>> by_distance;
  for (const NpcId npc : show.candidates) {
    const std::optional<float> distance_m = distance_in_reach_m(npc, stage);
    if (distance_m && !held_.contains(npc) && may_come(npc))
      by_distance.emplace_back(*distance_m, npc);
  }
  std::ranges::sort(by_distance);
  for (const auto& [distance_m, npc] : by_distance) ask(npc, stage, show, invited);
}

std::vector<std::pair<PlaceId, bool>> Shows::within_reach(NpcId npc) const {
  std::vector<std::pair<PlaceId, bool>> stages;
  for (const auto& [stage, show] : shows_) {
    if (distance_in_reach_m(npc, stage) && !show.answered.contains(npc)) {
      stages.emplace_back(stage, !show.observer);
    }
  }
  return stages;
}

std::vector<Shows::Invitation> Shows::invite(const std::function<bool(NpcId)>& may_come) {
  std::vector<Invitation> invited;
  std::vector<PlaceId> full;
  for (const PlaceId stage : looking_) {
    Show& show = shows_.at(stage);
    const bool review_is_due = (town_.tick + stage) % kReviewTicks == 0;
    if (!std::exchange(show.has_new_candidates, false) && !review_is_due) continue;
    fill_slots(stage, show, may_come, invited);
    const auto is_held = [](const Slot& slot) { return slot.holder.has_value(); };
    if (std::ranges::all_of(show.slots, is_held)) full.push_back(stage);
  }
  for (const PlaceId stage : full) set_looking(stage, shows_.at(stage), false);
  return invited;
}

void Shows::show_everyone() {
  for (const auto& [stage, show] : shows_) {
    const proto::NameId activity = world::activity_id(town_.world.kind_of(stage).event->when);
    town_.replicator.announce(proto::PlaceEvent{stage, true, show.performer, activity, show.guest});
  }
}

std::vector<Shows::Invitation> Shows::inherit(const Shows& previous, const ReloadMap& reload_map,
                                              const std::function<bool(NpcId)>& may_come) {
  open_and_close();
  std::vector<Invitation> invited;
  for (const auto& [old_stage, old] : previous.shows_) {
    const auto found = shows_.find(reload_map.place(old_stage));
    if (found == shows_.end()) continue;
    auto& [stage, show] = *found;
    show.opened = old.opened;
    for (const NpcId former : old.answered) {
      if (const std::optional<NpcId> npc = reload_map.slot(former)) show.answered.insert(*npc);
    }
    for (const Slot& held : old.slots) {
      if (!held.holder || previous.claimed_.contains({old_stage, held.number})) continue;
      const std::optional<NpcId> npc = reload_map.slot(*held.holder);
      const auto slot = std::ranges::find(show.slots, held.number, &Slot::number);
      if (!npc || slot == show.slots.end() || !may_come(*npc)) continue;
      hold(*npc, stage, *slot);
      invited.push_back({*npc, stage, slot->ground});
    }
  }
  return invited;
}

}  // namespace townsfolk::sim
