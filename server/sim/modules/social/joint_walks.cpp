#include "server/sim/modules/social/joint_walks.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "server/sim/modules/social/formation_places.h"

namespace townsfolk::sim {
namespace {

constexpr proto::Tick kCompanionTicks = proto::Tick{8} * proto::kTicksPerSecond;
constexpr proto::Tick kGatheringTicks = proto::Tick{45} * proto::kTicksPerSecond;
constexpr proto::Tick kCatchUpReviewTicks = proto::Tick{2} * proto::kTicksPerSecond;
constexpr float kCatchUpPace = 1.5F;

// So near to the leader, a member can fall in.
float falling_in_m(std::size_t members) { return 2 + 0.35F * static_cast<float>(members); }

bool has_own_goal(WalkPurpose purpose) {
  return purpose.kind == WalkPurpose::Kind::kActivity || purpose.kind == WalkPurpose::Kind::kVisit;
}

}  // namespace

JointWalks::JointWalks(const Services& services)
    : town_(services.town),
      parties_(town_.world.parties),
      agenda_(services.agenda),
      reservations_(services.reservations),
      activities_(services.activities),
      members_(parties_.member_count()),
      alarms_(members_.empty() ? 0 : town_.roster.slot_count()) {
  if (members_.empty()) return;
  add_section();
  services.activities.stopped.connect([this](Holder holder) {
    if (activities_.top(holder.npc) == holder.activity) drop_out(holder.npc);
  });
  // The activity keeps its own walk, to go on with when it resumes.
  services.activities.suspending.connect([this](Holder holder) {
    const Member* member = find(holder.npc);
    if (member == nullptr) return;
    if (member->stage != Stage::kNone && member->is_of_tree)
      town_.crowd.go(holder.npc, member->goal);
    drop_out(holder.npc);
    mark(holder.npc);
  });
  town_.hooks.leaving.connect([this](Slot npc) { drop_out(npc); });
  town_.hooks.entered.connect(std::bind_front(&JointWalks::on_entered, this));
  town_.hooks.describe.connect(std::bind_front(&JointWalks::describe, this));
  town_.hooks.decide.connect([this] {
    alarms_.take_due(town_.tick, due_);
    for (const Slot npc : due_) mark(npc);
  });
  town_.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    const auto count = std::ranges::count(members_, Stage::kInFormation, &Member::stage);
    metrics.push_back({"npcs_in_formation", "Members of groups who are walking with their group.",
                       Metric::Kind::kGauge, static_cast<double>(count)});
  });
}

// A spare slot has a higher number than any id of the world file.
JointWalks::Member* JointWalks::find(Slot npc) {
  return parties_.of(npc.index()) == world::Parties::kNone ? nullptr : &at(npc);
}

std::optional<WalkPurpose> JointWalks::purpose_of(Slot npc) const {
  if (parties_.of(npc.index()) == world::Parties::kNone) return std::nullopt;
  const Member& member = members_[number_of(npc)];
  return member.stage == Stage::kNone ? std::nullopt : std::optional(member.purpose);
}

void JointWalks::mark(Slot npc) { marked_.push_back(parties_.of(npc.index())); }

void JointWalks::set_stage(Slot npc, Stage stage) {
  Member& member = at(npc);
  if (member.stage == Stage::kInFormation) town_.crowd.leave_formation(npc);
  member.stage = stage;
  member.walk = WalkState::kNotSent;
  if (alarms_.due(npc) != Alarms::kOff) alarms_.set(npc, Alarms::kOff);
}

// Lists the members of the NPC's party who are at that stage, with the same purpose as the NPC.
JointWalks::Walkers JointWalks::list(Slot npc, Stage stage) {
  const PartyId party = parties_.of(npc.index());
  const WalkPurpose purpose = at(npc).purpose;
  const Member* member = &members_[parties_.first_number(party)];
  Walkers walkers;
  for (const proto::NpcId id : parties_.members(party)) {
    if (member->stage == stage && member->purpose == purpose) walkers.emplace_back(id);
    ++member;
  }
  return walkers;
}

bool JointWalks::is_companion(Slot npc, Slot other) const {
  if (other == npc || !town_.roster.is_living(other) || town_.entities.indoors(other) ||
      activities_.top(npc) != ActivityId::kSchedule) {
    return false;
  }
  const ActivityId top = activities_.top(other);
  const bool is_at_row = top == ActivityId::kSchedule
                             ? !activities_.is_waiting(other) && !activities_.is_stranded(other)
                             : activities_.stacks().kind(top).is_call;
  return is_at_row && reservations_.room_of({other}) == reservations_.room_of({npc}) &&
         agenda_.row(other).activity.tree == agenda_.row(npc).activity.tree;
}

void JointWalks::ask(Slot npc, const nav::Trip& trip, WalkPurpose purpose) {
  drop_out(npc);
  at(npc) = {trip.goal,       town_.tick + kCompanionTicks, purpose,
             Stage::kWaiting, WalkState::kNotSent,          activities_.step(npc) == Step::kActive};
  at(npc).goal.passes = false;
  if (!trip.turns.empty()) strolls_.emplace_back(parties_.of(npc.index()), trip);
  mark(npc);
}

void JointWalks::drop_out(Slot npc) {
  const Member* member = find(npc);
  if (member == nullptr || member->stage == Stage::kNone) return;
  const bool was_in_formation = member->stage == Stage::kInFormation;
  set_stage(npc, Stage::kNone);
  if (was_in_formation) form(list(npc, Stage::kInFormation));
  mark(npc);
}

bool JointWalks::takes_arrival(Slot npc, bool reached) {
  Member* member = find(npc);
  if (member == nullptr || member->stage == Stage::kNone) return false;
  if (member->stage == Stage::kWaiting || member->stage == Stage::kGathering) {
    member->walk = reached ? WalkState::kArrived : WalkState::kNoWay;
    mark(npc);
    return true;
  }
  // The formation ends when its first member is there.
  if (member->stage == Stage::kInFormation && reached) {
    for (const Slot other : list(npc, Stage::kInFormation)) set_stage(other, Stage::kAlone);
    for (const Slot other : list(npc, Stage::kGathering)) {
      at(other).walk = WalkState::kNoWay;
      mark(other);
    }
  }
  if (member->stage == Stage::kAlone) set_stage(npc, Stage::kNone);
  drop_out(npc);
  return false;
}

bool JointWalks::settle() {
  if (marked_.empty()) return false;
  std::vector<PartyId> parties = std::exchange(marked_, {});
  std::ranges::sort(parties);
  parties.erase(std::unique(parties.begin(), parties.end()), parties.end());
  std::ranges::stable_sort(strolls_, {}, [](const auto& stroll) { return stroll.first; });
  const auto fetch = [&](PartyId party) {
    aoi::prefetch(&members_[parties_.first_number(party)]);
    for (const proto::NpcId id : parties_.members(party)) town_.crowd.prefetch_for_order(id);
  };
  for_each_fetched<PartyId>(parties, fetch, [&](PartyId party) { review(party); });
  strolls_.clear();
  return true;
}

void JointWalks::review(PartyId party) {
  const std::span<const proto::NpcId> ids = parties_.members(party);
  const std::span<Member> members =
      std::span(members_).subspan(parties_.first_number(party), ids.size());
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const Slot npc(ids[rank]);
    if (members[rank].stage != Stage::kWaiting || waits_for_companions(npc)) continue;
    for (const Slot each : list(npc, Stage::kWaiting)) {
      set_stage(each, Stage::kGathering);
      at(each).until = town_.tick + kGatheringTicks;
    }
  }
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const Slot npc(ids[rank]);
    if (members[rank].stage != Stage::kGathering) continue;
    if (members[rank].walk == WalkState::kNoWay) {
      go_alone(npc);
    } else if (const Walkers ahead = list(npc, Stage::kInFormation); !ahead.empty()) {
      catch_up(npc, ahead.front());
    } else if (const Walkers walkers = list(npc, Stage::kGathering); walkers.front() == npc) {
      gather(walkers);
    }
  }
}

bool JointWalks::waits_for_companions(Slot npc) {
  Member& member = at(npc);
  if (!member.is_of_tree) return false;
  bool waits = false;
  for (const proto::NpcId id : town_.roster.party_of(npc)) {
    const Slot other(id);
    const Member& theirs = at(other);
    if (theirs.stage == Stage::kWaiting || !is_companion(npc, other)) continue;
    // It falls in with one who has set out already.
    const bool is_ahead = theirs.stage == Stage::kInFormation || theirs.stage == Stage::kGathering;
    if (is_ahead && theirs.purpose == member.purpose) return false;
    if (town_.tick >= member.until && (theirs.stage != Stage::kNone || is_busy(other))) {
      member.until = town_.tick + kCompanionTicks;
      stay_near(npc, other);
    }
    waits = true;
  }
  if (!waits || town_.tick >= member.until) return false;
  if (std::exchange(member.walk, WalkState::kArrived) == WalkState::kNotSent) town_.crowd.stop(npc);
  alarms_.set(npc, member.until);
  return true;
}

void JointWalks::stay_near(Slot npc, Slot companion) {
  constexpr float kBesideM = 3;
  const nav::GroundPoint there = town_.position(companion);
  if (glm::distance(town_.crowd.coordinates(npc), there.position) <= 2 * kBesideM) return;
  town_.crowd.go(npc, {there, kBesideM, 2 * kBesideM});
  at(npc).walk = WalkState::kUnderWay;
}

bool JointWalks::is_near(Slot npc, Slot leader) const {
  constexpr float kSurelyInSightM = 1.2F;
  const float away_m = glm::distance(town_.crowd.coordinates(npc), town_.crowd.coordinates(leader));
  return away_m <= kSurelyInSightM ||
         (away_m <= falling_in_m(town_.roster.party_of(npc).size()) &&
          town_.crowd.can_walk_straight(npc, town_.position(npc), town_.position(leader)));
}

void JointWalks::go_to(Slot npc, const nav::GroundPoint& point, float pace) {
  const float near_m = falling_in_m(town_.roster.party_of(npc).size());
  town_.crowd.go(npc, {point, near_m / 2, near_m, pace});
  at(npc).walk = WalkState::kUnderWay;
}

void JointWalks::go_alone(Slot npc) {
  set_stage(npc, Stage::kAlone);
  town_.crowd.go(npc, at(npc).goal);
}

void JointWalks::gather(const Walkers& walkers) {
  const Slot leader = walkers.front();
  Walkers ready{leader};
  bool waits = false;
  for (const Slot npc : std::span(walkers).subspan(1)) {
    const WalkState walk = at(npc).walk;
    if (walk == WalkState::kArrived || is_near(npc, leader)) {
      ready.push_back(npc);
    } else if (walk != WalkState::kNoWay &&
               glm::distance(town_.crowd.coordinates(npc), town_.crowd.coordinates(leader)) <
                   world::kGatherRangeM) {
      waits = true;
      if (walk == WalkState::kNotSent) go_to(npc, town_.position(leader), 1);
    }
  }
  if (!waits || town_.tick >= at(leader).until) return set_out(ready);
  for (const Slot npc : ready) {
    if (at(npc).walk != WalkState::kNotSent && npc != leader) continue;
    town_.crowd.stop(npc);
    at(npc).walk = WalkState::kArrived;
  }
  alarms_.set(leader, at(leader).until);
}

float JointWalks::joint_speed_m_s(const Walkers& walkers) {
  absl::InlinedVector<float, 8> speeds_m_s;
  for (const Slot npc : walkers) speeds_m_s.push_back(town_.roster.speed_m_s(npc));
  const Slot leader = walkers.front();
  return at(leader).goal.pace *
         world::joint_speed_m_s(parties_.rule_of(parties_.of(leader.index())), speeds_m_s);
}

void JointWalks::form(const Walkers& walkers) {
  if (walkers.size() == 1) town_.crowd.leave_formation(walkers.front());
  if (walkers.size() < 2) return;
  place_in_formation(town_, parties_.rule_of(parties_.of(walkers.front().index())), walkers,
                     places_);
  town_.crowd.form(places_);
}

void JointWalks::set_out(const Walkers& walkers) {
  const Slot leader = walkers.front();
  nav::Trip trip{at(leader).goal};
  // Any member's stroll serves, since they stand together.
  const auto strolls = std::ranges::equal_range(strolls_, parties_.of(leader.index()), {},
                                                [](const auto& stroll) { return stroll.first; });
  for (auto& [party, stroll] : strolls) {
    const auto is_its_own = [&, &goal = stroll.goal](Slot npc) {
      return at(npc).goal.point.position == goal.point.position;
    };
    if (stroll.turns.empty() || std::ranges::none_of(walkers, is_its_own)) continue;
    trip.turns = std::move(stroll.turns);
    trip.goal.point = at(leader).goal.point = stroll.goal.point;
    break;
  }
  const float speed_m_s = joint_speed_m_s(walkers);
  trip.goal.pace = speed_m_s / town_.roster.speed_m_s(leader);
  town_.crowd.go_by(leader, trip);
  for (const Slot npc : walkers) set_stage(npc, Stage::kInFormation);
  form(walkers);
  for (const Slot npc : std::span(walkers).subspan(1)) join(npc, leader, speed_m_s);
}

// The NPC has its place in `places_`. Where all go to one point, each stops at its distance from
// it.
void JointWalks::join(Slot npc, Slot leader, float speed_m_s) {
  Member& member = at(npc);
  if (!has_own_goal(member.purpose)) member.goal.point = at(leader).goal.point;
  nav::WalkGoal goal = member.goal;
  goal.pace = speed_m_s / town_.roster.speed_m_s(npc);
  if (!has_own_goal(member.purpose)) {
    glm::vec2 offset{};
    for (nav::AgentIndex agent = npc.index(); agent != places_.front().agent;) {
      const auto place = std::ranges::find(places_, agent, &nav::FormationPlace::agent);
      offset += place->offset;
      agent = place->anchor;
    }
    goal.arrive_m = std::hypot(nav::xz_length(offset), goal.arrive_m);
    goal.settle_m += goal.arrive_m;
  }
  town_.crowd.go_with_leader(npc, goal);
}

void JointWalks::catch_up(Slot npc, Slot leader) {
  constexpr float kLeadMaxS = 4;
  if (is_near(npc, leader)) {
    const float speed_m_s = town_.crowd.last_goal(leader).pace * town_.roster.speed_m_s(leader);
    const nav::WalkGoal goal = at(leader).goal;
    set_stage(npc, Stage::kInFormation);
    const Walkers walkers = list(npc, Stage::kInFormation);
    form(walkers);
    if (walkers.front() != npc) return join(npc, leader, speed_m_s);
    // It leads again.
    if (!has_own_goal(at(npc).purpose)) at(npc).goal = goal;
    return set_out(walkers);
  }
  const glm::vec3 here = town_.crowd.coordinates(npc);
  const nav::GroundPoint there = town_.position(leader);
  const float away_m = glm::distance(here, there.position);
  if (glm::distance(here, at(leader).goal.point.position) < away_m) return go_alone(npc);
  if (alarms_.due(npc) != Alarms::kOff && at(npc).walk == WalkState::kUnderWay) return;
  const float lead_s = std::min(away_m / world::kWalkingSpeedMS, kLeadMaxS);
  go_to(npc,
        town_.mesh.slide(there, nav::xz(there.position + town_.crowd.velocity(leader) * lead_s)),
        kCatchUpPace);
  alarms_.set(npc, town_.tick + kCatchUpReviewTicks);
}

void JointWalks::describe(Slot npc, std::string& status) {
  const Member* member = find(npc);
  if (member == nullptr) return;
  const PartyId party = parties_.of(npc.index());
  const bool is_late =
      member->stage == Stage::kGathering && !list(npc, Stage::kInFormation).empty();
  const char* how = is_late                                ? "catching up with"
                    : member->stage == Stage::kGathering   ? "gathering with"
                    : member->stage == Stage::kWaiting     ? "waiting for"
                    : member->stage == Stage::kInFormation ? "walking with"
                                                           : "a member of";
  status += fmt::format(", {} the {} (group {})", how, parties_.rule_of(party).name, party);
}

void JointWalks::add_section() {
  const auto capture = [this](Cut& cut) {
    return [this, &members = cut.copy(members_), &alarms = cut.copy(alarms_)](
               Slot npc, saved::JointWalk& out, NpcOutput& more) {
      if (parties_.of(npc.index()) == world::Parties::kNone) return false;
      const Member& member = members[number_of(npc)];
      if (member.stage == Stage::kNone) return false;
      const auto [kind, number] = member.purpose;
      out.set_stage(static_cast<std::uint32_t>(member.stage));
      out.set_walk(static_cast<std::uint32_t>(member.walk));
      out.set_purpose(static_cast<std::uint32_t>(kind));
      out.set_number(kind == WalkPurpose::Kind::kWaypoint ? number : more.writer.place(number));
      SnapshotWriter::write(member.goal, *out.mutable_goal());
      out.set_is_of_tree(member.is_of_tree);
      out.set_until_tick(member.until);
      if (alarms.due(npc) != Alarms::kOff) out.set_wake_tick(alarms.due(npc));
      return true;
    };
  };
  town_.sections.add("joint_walks")
      .captured_npcs<saved::JointWalk>(capture, std::bind_front(&JointWalks::load, this));
}

void JointWalks::load(Slot npc, const saved::JointWalk& in, const SnapshotReader& reader) {
  Member* member = find(npc);
  const auto kind = static_cast<WalkPurpose::Kind>(reader.within(in.purpose(), 0, 3, "a purpose"));
  const bool is_of_place = kind != WalkPurpose::Kind::kWaypoint;
  const std::uint32_t number = is_of_place ? reader.place(in.number()) : in.number();
  if (member == nullptr || (is_of_place && number == world::kNoPlace)) return;
  *member = {reader.read(in.goal()),
             reader.tick(in.until_tick()),
             {kind, number},
             static_cast<Stage>(reader.within(in.stage(), 1, 4, "the stage of a walk")),
             static_cast<WalkState>(reader.within(in.walk(), 0, 3, "a walk")),
             in.is_of_tree()};
  if (!reader.exact) {
    // The routes are gone, so the party sets out again.
    member->stage = Stage::kWaiting;
    member->walk = WalkState::kNotSent;
  } else if (in.has_wake_tick()) {
    alarms_.set(npc, reader.tick(in.wake_tick()));
  }
}

void JointWalks::on_entered(std::span<const Slot> npcs, Entry entry) {
  for (const Slot npc : npcs) {
    const Member* member = find(npc);
    if (member == nullptr || member->stage == Stage::kNone) continue;
    if (entry == Entry::kExactRestore) {
      if (member->stage == Stage::kInFormation) form(list(npc, Stage::kInFormation));
      continue;
    }
    const Step step = activities_.step(npc);
    const bool goes_on =
        member->is_of_tree
            ? step == Step::kActive && activities_.waits_for_handler({npc, activities_.top(npc)})
            : step == Step::kGoing || step == Step::kWaiting;
    goes_on ? mark(npc) : drop_out(npc);
  }
}

}  // namespace townsfolk::sim
