#include "server/sim/modules/social/street_events.h"

#include <algorithm>
#include <functional>

#include "server/sim/activity/shows.h"

namespace townsfolk::sim {
namespace {

constexpr proto::Tick kInvitingTicks = proto::kTicksPerSecond / 2;

}  // namespace

StreetEvents::StreetEvents(const Services& services, Attention& attention)
    : town_(services.town),
      activities_(services.activities),
      shows_(services.shows),
      attention_(attention),
      watching_(activities_.add_kind({.name = "street_event",
                                      .priority = kStreetEventPriority,
                                      .ends_with_row = true,
                                      .crosses_borders = false,
                                      .on_event =
                                          [this](Slot npc, ActivityEvent event) {
                                            if (event == ActivityEvent::kNoWay)
                                              activities_.end(npc, watching_);
                                          }})),
      events_(town_, activities_, "street_events", save, std::bind_front(&StreetEvents::load, this),
              [this](Holder holder, Event& event) {
                announce(holder.npc, event, false);
                for (const Person who : event.spectators) {
                  const std::optional<Slot> npc = slot_of(town_, who);
                  if (npc && watched_.erase(*npc) > 0) dismissed_.push_back(*npc);
                }
              }) {
  activities_.suspending.connect([this](Holder holder) { events_.mark(holder.npc); });
  activities_.stopped.connect([this](Holder holder) {
    if (holder.activity == watching_) leave_slot(holder.npc);
  });
  town_.hooks.find_stage.connect([this](Slot npc, std::optional<glm::vec3>& stage) {
    if (activities_.top(npc) != watching_ || !watched_.contains(npc)) return;
    stage = events_.find(watched_.at(npc))->centre.position;
  });
  town_.hooks.find_ties.connect(
      [this](Slot npc, Ties& ties) { ties.may_leave &= !events_.has_any(npc); });
  town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (!needs_mending(entry)) return;
    events_.mend(npcs, [](Holder, Event&) { return true; });
    for (const Slot npc : npcs) {
      if (activities_.has(npc, watching_) && !watched_.contains(npc)) dismissed_.push_back(npc);
    }
  });
  town_.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    metrics.push_back({"street_events", "Events that NPCs have opened where they stand.",
                       Metric::Kind::kGauge, static_cast<double>(events_.npc_count())});
  });
}

void StreetEvents::open(Slot npc, const world::PlaceKind& kind) {
  if (events_.find_top(npc) != nullptr) return;
  announce(npc,
           events_.add(events_.top(npc),
                       {town_.position(npc), kind, town_.tick, std::vector<Person>(kind.slots)}),
           true);
}

void StreetEvents::announce(Slot npc, const Event& event, bool is_open) {
  town_.record(npc, {is_open ? TraceEvent::Kind::kEventOpened : TraceEvent::Kind::kEventClosed,
                     town_.stations.place(npc), event.kind.event.value().when});
  town_.replicator.announce(npc, proto::NpcEvent::Kind::kCue, proto::kNoAvatar,
                            is_open ? "event_opened" : "event_closed");
}

void StreetEvents::leave_slot(Slot spectator) {
  const auto watched = watched_.extract(spectator);
  if (!watched) return;
  std::ranges::replace(events_.find(watched.mapped())->spectators, person_of(town_, spectator),
                       Person());
}

bool StreetEvents::settle() {
  const bool had_work =
      events_.review_marked(std::bind_front(&StreetEvents::review, this)) || !dismissed_.empty();
  for (const Slot npc : std::exchange(dismissed_, {})) {
    if (town_.roster.is_living(npc) && !watched_.contains(npc)) activities_.end(npc, watching_);
  }
  return had_work;
}

void StreetEvents::review(Holder holder, Event& event) {
  const Slot npc = holder.npc;
  if (events_.top(npc) != holder || town_.entities.indoors(npc) ||
      glm::distance(town_.crowd.coordinates(npc), event.centre.position) >
          event.kind.slot_ring_radius_m) {
    return events_.erase(holder);
  }
  if (std::ranges::count(event.spectators, Person()) > 0) invite(npc, event);
  events_.wake_at(npc, town_.tick + kInvitingTicks);
}

bool StreetEvents::is_willing(Slot npc, Slot performer, const Event& event) const {
  Shows::Invitation invitation{npc, town_.stations.place(performer), performer,
                               event.kind.event.value().willingness};
  shows_.inviting(invitation);
  return Random(town_.world.seed, town_.roster.shared_id_of(npc), purpose("willingness"),
                combine(town_.roster.id_of(performer), event.opened))
             .unit() < invitation.chance;
}

void StreetEvents::invite(Slot performer, Event& event) {
  constexpr std::uint32_t kWalkWorkMax = 300;
  const world::EventRule& rule = event.kind.event.value();
  std::vector<nav::AgentIndex> near;
  town_.crowd.find_near(nav::xz(event.centre.position), rule.reach_m, nav::Crowd::Whom::kPresent,
                        near);
  std::vector<std::pair<float, Slot>> by_walk;
  for (const nav::AgentIndex agent : near) {
    const Slot npc(agent);
    if (event.answered.contains(town_.roster.id_of(npc)) || events_.has_any(npc) ||
        activities_.top(npc) != ActivityId::kSchedule || !activities_.may_start(npc, watching_) ||
        glm::distance(town_.crowd.coordinates(npc), event.centre.position) > rule.reach_m) {
      continue;
    }
    const float walk_m = town_.crowd
                             .measure_walk(npc, town_.position(npc), event.centre,
                                           event.kind.slot_ring_radius_m, kWalkWorkMax)
                             .length_m;
    if (walk_m <= 2 * rule.reach_m && is_willing(npc, performer, event)) {
      by_walk.emplace_back(walk_m, npc);
    } else {
      event.answered.insert(town_.roster.id_of(npc));
    }
  }
  std::ranges::sort(by_walk);
  for (const auto& [walk_m, npc] : by_walk) {
    std::optional<std::pair<std::uint32_t, nav::GroundPoint>> best;
    const auto away_m = [&, from = town_.crowd.coordinates(npc)](const nav::GroundPoint& point) {
      return glm::distance(point.position, from);
    };
    for (std::uint32_t slot = 0; slot < event.kind.slots; ++slot) {
      if (best && slot % event.kind.slots_per_ring() == 0) break;
      const auto ground = event.spectators[slot]
                              ? std::nullopt
                              : world::slot_ground(town_.mesh, event.centre, event.kind, slot);
      if (ground && (!best || away_m(*ground) < away_m(best->second))) best.emplace(slot, *ground);
    }
    if (!best) return;
    event.answered.insert(town_.roster.id_of(npc));
    activities_.start(npc, watching_,
                      {.goal = nav::WalkGoal{best->second, 0.15F, 0.5F},
                       .tree = rule.invite,
                       .status = "watching " + name_of(town_, person_of(town_, performer)),
                       .cause = "somebody performs in the street"});
    event.spectators[best->first] = person_of(town_, npc);
    watched_[npc] = events_.top(performer);
    attention_.look_at(npc, person_of(town_, performer));
  }
}

void StreetEvents::save(const Event& event, saved::Tasks::Task& task, SnapshotWriter& writer,
                        const ActivityStacks& /*kinds*/) {
  saved::StreetEvent& out = *task.mutable_street_event();
  const world::EventRule& rule = event.kind.event.value();
  SnapshotWriter::write(event.centre, *out.mutable_centre());
  out.set_slots_per_ring(event.kind.slots_per_ring());
  out.set_rings(event.kind.slot_rings);
  out.set_radius_m(event.kind.slot_ring_radius_m);
  out.set_reach_m(rule.reach_m);
  out.set_willingness(rule.willingness);
  out.set_invite(writer.tree(rule.invite.tree));
  out.set_performed(writer.tree(rule.when));
  out.set_opened_tick(event.opened);
  for (const Person who : event.spectators) save_person(who, *out.add_spectators());
  for (const proto::NpcId id : event.answered) out.add_answered(id);
}

std::optional<StreetEvents::Event> StreetEvents::load(Holder holder, const saved::Tasks::Task& task,
                                                      const SnapshotReader& reader) {
  const saved::StreetEvent& in = task.street_event();
  const std::optional<behaviour::TreeId> invite = reader.tree(in.invite());
  const std::optional<behaviour::TreeId> performed = reader.tree(in.performed());
  if (!invite || !performed) return std::nullopt;
  Event event{.centre = reader.read(in.centre()),
              .opened = reader.tick(in.opened_tick()),
              .answered = {in.answered().begin(), in.answered().end()}};
  event.kind.slot_rings = reader.within(in.rings(), 1, 10, "the rings of an event");
  event.kind.slots = event.kind.slot_rings * reader.within(in.slots_per_ring(), 1, 100, "a ring");
  event.kind.slot_ring_radius_m = reader.within(in.radius_m(), 0.5F, 20, "a ring");
  event.kind.event = {*performed,
                      {*invite},
                      reader.within(in.reach_m(), 0, 100, "a reach"),
                      reader.within(in.willingness(), 0, 1, "a chance")};
  reader.require(static_cast<std::uint32_t>(in.spectators_size()) == event.kind.slots,
                 "the spectators");
  for (const saved::Someone& saved : in.spectators()) {
    const std::optional<Slot> npc = slot_of(town_, load_person(saved));
    const bool watches =
        npc && activities_.has(*npc, watching_) && watched_.emplace(*npc, holder).second;
    event.spectators.push_back(watches ? load_person(saved) : Person());
  }
  return event;
}

}  // namespace townsfolk::sim
