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
    : town_(town), seats_(seats), turns_(town.world.npc_count()), alarms_(town.world.npc_count()) {
  jump();
}

std::int64_t Agenda::current_turn(NpcId npc) const {
  return town_.world.schedule_of(npc).timetable.turn_at(town_.now(), town_.world.lateness(npc));
}

proto::Tick Agenda::next_row_tick(NpcId npc) const {
  const schedule::Timetable& timetable = town_.world.schedule_of(npc).timetable;
  return town_.calendar.first_tick_at_or_after(
      timetable.start_of(turns_[npc] + 1, town_.world.lateness(npc)));
}

std::int32_t Agenda::late_s(NpcId npc) const {
  if (!row(npc).arrive_by) return 0;
  const schedule::Moment due = town_.world.schedule_of(npc).timetable.start_of(turns_[npc], 0);
  return static_cast<std::int32_t>(std::max<std::int64_t>(0, town_.now().ms - due.ms) / 1000);
}

void Agenda::set_alarm(NpcId npc) {
  alarms_.set(npc, next_row_tick(npc));
  if (town_.world.schedule_of(npc).row(turns_[npc] + 1).arrive_by) {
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
    if (turn != turns_[npc]) continue;
    const world::DestinationId go = town_.world.schedule_of(npc).row(turn + 1).go;
    const nav::GroundPoint& from = town_.position(npc);
    PlaceId place = seats_.nearest_with_room(npc, go, from);
    if (place == world::kNoPlace) place = town_.world.nearest_place(npc, go, from);
    town_.world.router->find(from, town_.stations.entrance(place, from, 1).point, scratch_, route_);
    work += route_.work;
    if (!route_.found) continue;

    const float walk_s = route_.length_m / town_.world.speed_m_s(npc) * kWalkAllowance + kSpareS;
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
  for (const NpcId npc : town_.world.living_npcs()) set_alarm(npc);
}

std::vector<Agenda::Change> Agenda::jump() {
  undecided_.clear();
  std::vector<Change> changes;
  for (const NpcId npc : town_.world.living_npcs()) take_turn(npc, current_turn(npc), changes);
  return changes;
}

void Agenda::write_state(NpcId npc, StateWriter& out) const {
  out.put(turns_[npc], alarms_.due(npc));
}

void Agenda::write_shared_state(StateWriter& out) const {
  for (const auto& [npc, turn] : undecided_) out.put(npc, turn);
}

}  // namespace townsfolk::sim
