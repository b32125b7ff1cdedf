#include "server/sim/agenda.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

// For `arrive_by`: the walk is allowed this much longer than it takes on an empty street.
constexpr float kWalkAllowance = 1.1F;
constexpr float kSpareS = 3;
constexpr std::int64_t kRouteWorkPerTick = 40'000;

}  // namespace

Agenda::Agenda(const Town& town, const Seats& seats)
    : town_(town),
      seats_(seats),
      turns_(town.roster.slot_count()),
      alarms_(town.roster.slot_count()) {
  for (const NpcId npc : town.roster.living()) start(npc);
}

const world::Schedule& Agenda::schedule_of(NpcId npc) const {
  if (!own_schedules_.empty() && own_schedules_[npc]) return *own_schedules_[npc];
  return town_.world.schedules[town_.roster.group_of(npc).schedule];
}

std::shared_ptr<const world::Schedule> Agenda::own_schedule(NpcId npc) const {
  return own_schedules_.empty() ? nullptr : own_schedules_[npc];
}

void Agenda::start(NpcId npc, std::shared_ptr<const world::Schedule> own) {
  if (own) own_schedules_.resize(turns_.size());
  if (!own_schedules_.empty()) own_schedules_[npc] = std::move(own);
  turns_[npc] = current_turn(npc);
  set_alarm(npc);
}

void Agenda::remove(NpcId npc) {
  alarms_.set(npc, Alarms::kOff);
  if (!own_schedules_.empty()) own_schedules_[npc].reset();
}

std::int64_t Agenda::current_turn(NpcId npc) const {
  return schedule_of(npc).timetable.turn_at(town_.now(), town_.roster.lateness(npc));
}

proto::Tick Agenda::next_row_tick(NpcId npc) const {
  const schedule::Timetable& timetable = schedule_of(npc).timetable;
  return town_.calendar.first_tick_at_or_after(
      timetable.start_of(turns_[npc] + 1, town_.roster.lateness(npc)));
}

std::int32_t Agenda::late_s(NpcId npc) const {
  if (!row(npc).arrive_by) return 0;
  const schedule::Moment due = schedule_of(npc).timetable.start_of(turns_[npc], 0);
  return static_cast<std::int32_t>(std::max<std::int64_t>(0, town_.now().ms - due.ms) / 1000);
}

void Agenda::set_alarm(NpcId npc) {
  alarms_.set(npc, next_row_tick(npc));
  if (schedule_of(npc).row(turns_[npc] + 1).arrive_by) {
    undecided_.emplace_back(npc, turns_[npc]);
  }
}

void Agenda::take_turn(NpcId npc, std::int64_t turn, std::vector<Change>& changes) {
  const world::Row& ended = row(npc);
  turns_[npc] = turn;
  set_alarm(npc);
  if (&row(npc) != &ended) changes.push_back({npc, &ended});
}

// An NPC may be anywhere by the time that it must leave, such as on the far side of its patrol. So
// it measures the walk from where it stands, and looks again before its spare time could be gone
// even if it walked straight away from the place.
void Agenda::judge_departures(std::vector<Change>& changes) {
  for (std::int64_t work = 0; work < kRouteWorkPerTick && !undecided_.empty(); ++work) {
    const auto [npc, turn] = undecided_.front();
    undecided_.pop_front();
    if (turn != turns_[npc] || !town_.roster.is_living(npc)) continue;
    const world::Row& next = schedule_of(npc).row(turn + 1);
    // It may have been given another schedule since it joined the queue.
    if (!next.arrive_by) continue;
    const world::DestinationId go = next.go;
    const nav::GroundPoint& from = town_.position(npc);
    PlaceId place = seats_.nearest_with_room(npc, go, from);
    if (place == world::kNoPlace) place = town_.roster.nearest_place(npc, go, from);
    town_.world.router->find(from, town_.stations.entrance(place, from, 1).point, scratch_, route_);
    work += route_.work;
    if (!route_.found) continue;

    const float walk_s = route_.length_m / town_.roster.speed_m_s(npc) * kWalkAllowance + kSpareS;
    const proto::Tick spare_ticks =
        next_row_tick(npc) - town_.tick - static_cast<proto::Tick>(walk_s * proto::kTicksPerSecond);
    if (spare_ticks > proto::Tick{2} * proto::kTicksPerSecond) {
      alarms_.set(npc, town_.tick + spare_ticks * 4 / 9);
    } else {
      take_turn(npc, turn + 1, changes);
    }
  }
}

std::vector<Agenda::Change> Agenda::advance() {
  std::vector<Change> changes;
  alarms_.take_due(town_.tick, woken_);
  for (const NpcId npc : woken_) {
    if (const std::int64_t turn = current_turn(npc); turn > turns_[npc]) {
      take_turn(npc, turn, changes);
    } else {
      set_alarm(npc);
    }
  }
  if (!undecided_.empty()) {
    judge_departures(changes);
    // One who changed rows twice is listed once, with the row that it was really in.
    std::ranges::stable_sort(changes, {}, &Change::npc);
    changes.erase(std::ranges::unique(changes, {}, &Change::npc).begin(), changes.end());
  }
  return changes;
}

void Agenda::retime() {
  undecided_.clear();
  for (const NpcId npc : town_.roster.living()) set_alarm(npc);
}

std::vector<Agenda::Change> Agenda::jump() {
  undecided_.clear();
  std::vector<Change> changes;
  for (const NpcId npc : town_.roster.living()) take_turn(npc, current_turn(npc), changes);
  return changes;
}

void Agenda::carry_state(NpcId npc, StateStream& out) {
  out.put(turns_[npc], alarms_.due(npc));
  if (own_schedules_.empty() || !own_schedules_[npc]) return;
  for (const world::Row& each : own_schedules_[npc]->rows) {
    out.put(each.time.time_s, each.time.days, each.time.spread_s, each.arrive_by, each.go,
            each.activity.tree, each.interruptible);
    out.put_bytes(each.activity.frame);
  }
}

void Agenda::carry_shared_state(StateStream& out) {
  for (const auto& [npc, turn] : undecided_) out.put(npc, turn);
}

}  // namespace townsfolk::sim
