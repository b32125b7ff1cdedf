#include "server/sim/schedule/agenda.h"

#include <algorithm>
#include <functional>

#include "server/sim/town/serialize.h"

namespace townsfolk::sim {
namespace {

// For `arrive_by`: the walk is allowed this much longer than it takes on an empty street.
constexpr float kWalkAllowance = 1.1F;
constexpr float kSpareS = 3;
constexpr std::int64_t kRouteWorkPerTick = 40'000;

void serialize_row(const world::World& world, world::Row& row, StateStream& stream) {
  constexpr std::int32_t kDayS = schedule::kSecondsPerDay;
  stream.field_within(row.time.time_s, 0, kDayS - 1, "the time of a row");
  stream.field_within(row.time.days, 1, schedule::kEveryDay, "the days of a row");
  stream.field_within(row.time.spread_s, -kDayS, kDayS, "the spread of a row");
  stream.fields(row.go, row.arrive_by, row.sleeps, row.interruptible);
  stream.require(row.go == world::kHome || row.go < world.destinations.size(), "a destination");
  serialize_invocation(world, row.activity, stream);
}

void serialize_schedule(const world::World& world, world::Schedule& carried, StateStream& stream) {
  constexpr std::size_t kSavedRowsMax = 4096;
  stream.fields(carried.name);
  const std::size_t count = stream.item_count(carried.rows.size());
  stream.require(count > 0 && count <= kSavedRowsMax, "the number of rows");
  carried.rows.resize(count);
  for (world::Row& row : carried.rows) serialize_row(world, row, stream);
  if (!stream.reading()) return;
  std::vector<schedule::RowTime> times(count);
  std::ranges::transform(carried.rows, times.begin(), &world::Row::time);
  carried.timetable = {times, world.clock.weekday_of_day_one};
}

}  // namespace

Agenda::Agenda(const Town& town, const Seats& seats)
    : town_(town),
      seats_(seats),
      turns_(town.roster.slot_count()),
      alarms_(town.roster.slot_count()) {
  if (town.restoring) return;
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

void Agenda::serialize_shared(StateStream& stream) {
  stream.fields(undecided_);
  if (!stream.reading()) return;
  for (const auto& [npc, turn] : undecided_) stream.require(npc < turns_.size(), "an NPC");
  own_schedules_.clear();
  alarms_.clear();
}

// One of the world's goes by its number, and any other whole.
void Agenda::serialize_own_schedule(NpcId npc, StateStream& stream) {
  constexpr std::uint32_t kEntrys = UINT32_MAX;
  constexpr std::uint32_t kWhole = UINT32_MAX - 1;
  const std::vector<world::Schedule>& named = town_.world.schedules;
  const world::Schedule* own = own_schedules_.empty() ? nullptr : own_schedules_[npc].get();
  std::uint32_t number = own == nullptr ? kEntrys : kWhole;
  if (!std::less()(own, named.data()) && std::less()(own, named.data() + named.size())) {
    number = own - named.data();
  }
  stream.fields(number);
  if (number == kEntrys) return;
  if (!stream.reading()) {
    // Writing changes nothing.
    if (number == kWhole)
      serialize_schedule(town_.world, const_cast<world::Schedule&>(*own), stream);
    return;
  }
  own_schedules_.resize(turns_.size());
  if (number == kWhole) {
    auto read = std::make_shared<world::Schedule>();
    serialize_schedule(town_.world, *read, stream);
    own_schedules_[npc] = std::move(read);
  } else {
    stream.require(number < named.size(), "a schedule");
    own_schedules_[npc] = {std::shared_ptr<const world::Schedule>(), &named[number]};
  }
  const std::vector<world::Row>& rows = own_schedules_[npc]->rows;
  stream.require(town_.roster.home(npc) != world::kNoPlace ||
                     std::ranges::find(rows, world::kHome, &world::Row::go) == rows.end(),
                 "a schedule that goes home");
}

// Gives true if the turn was migrated. The NPC is then in the row that it was saved in, which may
// no longer be the current one.
bool Agenda::serialize_turn(NpcId npc, StateStream& stream) {
  const schedule::Timetable& timetable = schedule_of(npc).timetable;
  stream.fields(turns_[npc]);
  if (!timetable.needs_migration(stream.version())) return false;
  turns_[npc] = timetable.migrate_turn(turns_[npc], current_turn(npc));
  return true;
}

void Agenda::serialize(NpcId npc, StateStream& stream) {
  serialize_own_schedule(npc, stream);
  const bool migrated = serialize_turn(npc, stream);
  alarms_.serialize(npc, stream);
  if (migrated) alarms_.set(npc, town_.tick);
  if (stream.reading() && !stream.drift().ground) check_turn(npc, stream);
}

void Agenda::carry_traveller(NpcId npc, bool same_calendar, StateStream& stream) {
  serialize_own_schedule(npc, stream);
  serialize_turn(npc, stream);
  if (!stream.reading()) return;
  if (!same_calendar) turns_[npc] = current_turn(npc);
  check_turn(npc, stream);
  set_alarm(npc);
}

void Agenda::check_turn(NpcId npc, const StateStream& stream) const {
  // Nudges of the clock can take it some way from the current turn, but not years.
  constexpr std::int64_t kWeeksMax = 100;
  const std::int64_t leeway = kWeeksMax * schedule_of(npc).timetable.turns_per_week();
  const std::int64_t current = current_turn(npc);
  stream.require(turns_[npc] >= current - leeway && turns_[npc] <= current + leeway, "a row");
}

}  // namespace townsfolk::sim
