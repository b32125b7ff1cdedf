#include "server/sim/schedule/agenda.h"

#include <algorithm>
#include <functional>

#include "aoi/coverage.h"
#include "server/sim/schedule/saved_schedule.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"

namespace townsfolk::sim {
namespace {

// For `arrive_by`: the walk is allowed this much longer than it takes on an empty street.
constexpr float kWalkAllowance = 1.1F;
constexpr float kSpareS = 3;
constexpr std::int64_t kRouteWorkPerTick = 40'000;
// An NPC looks past so many skipped turns for a row that it must set out for.
constexpr std::int64_t kTurnsAheadMax = 8;
// A tick of a jump looks at up to 32,768 NPCs, or gives 4,096 another row.
constexpr int kJumpWorkPerTick = 32'768;
constexpr int kJumpWorkPerChange = 8;

bool save_schedule(const Agenda::Captured& agenda, const Alarms* alarms, schedule::Moment now,
                   Slot npc, saved::Schedule& out, NpcOutput& more) {
  std::int64_t turn = agenda.turns[npc];
  const world::Schedule& rows = agenda.schedule_of(npc);
  out.set_row_start_ms(rows.timetable.start_of(turn, agenda.roster.lateness(npc)).ms);
  proto::Tick due = alarms->due(npc);
  // One that waits for its part of a jump has its row from another calendar.
  out.set_now_ms(now.ms + (due == Alarms::kOff ? 2 * kNudgeMaxMs : 0));
  if (agenda.own_schedule(npc) != nullptr) save_own_schedule(rows, out, more.writer);
  if (rows.has_choices) {
    saved::Schedule::Choice& choice = *out.mutable_choice();
    choice.set_text_hash(rows.text_hash);
    choice.set_row(agenda.choices[npc].row);
    choice.set_row_hash(rows.rows[agenda.choices[npc].row].text_hash);
    choice.set_turns_ago(agenda.choices[npc].turns_ago);
  }
  if (more.exact != nullptr) more.exact->fields(turn, due);
  return true;
}

}  // namespace

Agenda::Agenda(Town& town, const Reservations& reservations, Conditions& conditions)
    : town_(town),
      reservations_(reservations),
      chooser_(town, reservations, conditions),
      turns_(town.roster.slot_count(), kNoTurn),
      alarms_(town.roster.slot_count()) {
  if (std::ranges::any_of(town.world.schedules, &world::Schedule::has_choices)) {
    choices_.resize(turns_.size());
    town.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
      metrics.push_back({"rows_skipped_total", "Times that no row fired at a schedule's time.",
                         Metric::Kind::kCounter, static_cast<double>(skipped_count_)});
    });
  }
  town.sections.add("schedules")
      .captured_npcs<saved::Schedule>(
          [this](Cut& cut) {
            return std::bind_front(save_schedule, capture(cut), &cut.copy(alarms_), town_.now());
          },
          std::bind_front(&Agenda::load, this))
      .exact([this](StateStream& stream) {
        stream.fields(undecided_, to_jump_);
        for (const Slot npc : to_jump_) stream.require(npc.index() < turns_.size(), "an NPC");
        for (const auto& [npc, turn] : undecided_) {
          stream.require(npc.index() < turns_.size(), "an NPC");
        }
      })
      .exact_npcs(std::bind_front(&Agenda::serialize_exact, this));
  town.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (entry == Entry::kExactRestore) return;
    for (const Slot npc : npcs) {
      if (turns_[npc] == kNoTurn) {
        const Slot lead = lead_of(npc);
        put_at(npc, has_row(lead) ? position_of(lead) : current_position(npc));
      }
      set_alarm(npc);
    }
  });
}

Agenda::Captured Agenda::capture(Cut& cut) const {
  return {town_.world, cut.copy(town_.roster), cut.copy(turns_), cut.copy(choices_),
          cut.copy(own_schedules_)};
}

const world::Schedule& Agenda::Captured::schedule_of(Slot npc) const {
  const world::Schedule* own = own_schedule(npc);
  return own != nullptr ? *own : rules.schedules[roster.group_of(npc).schedule];
}

const world::Schedule& Agenda::schedule_of(Slot npc) const { return now().schedule_of(npc); }

void Agenda::set_own_schedule(Slot npc, std::shared_ptr<const world::Schedule> own) {
  if (own) own_schedules_.resize(turns_.size());
  if (!own_schedules_.empty()) own_schedules_[npc] = std::move(own);
}

void Agenda::start(Slot npc, std::shared_ptr<const world::Schedule> own) {
  set_own_schedule(npc, std::move(own));
  put_at(npc, current_position(npc));
  set_alarm(npc);
}

void Agenda::remove(Slot npc) {
  turns_[npc] = kNoTurn;
  alarms_.set(npc, Alarms::kOff);
  set_own_schedule(npc, nullptr);
}

std::int64_t Agenda::current_turn(Slot npc) const {
  return schedule_of(npc).timetable.turn_at(town_.now(), town_.roster.lateness(npc));
}

proto::Tick Agenda::next_row_tick(Slot npc) const {
  const schedule::Timetable& timetable = schedule_of(npc).timetable;
  return town_.calendar.first_tick_at_or_after(
      timetable.start_of(turns_[npc] + 1, town_.roster.lateness(npc)));
}

std::int32_t Agenda::late_s(Slot npc) const {
  if (!row(npc).arrive_by) return 0;
  const schedule::Moment due = schedule_of(npc).timetable.written_time(fired_turn(npc));
  return static_cast<std::int32_t>(std::max<std::int64_t>(0, town_.now().ms - due.ms) / 1000);
}

std::int64_t Agenda::fired_turn(Slot npc) const {
  return turns_[npc] - (schedule_of(npc).has_choices ? choices_[npc].turns_ago : 0);
}

std::optional<RowChooser::Firing> Agenda::firing_at(Slot npc, std::int64_t turn) const {
  const world::Schedule& rows = schedule_of(npc);
  const std::int64_t fired = fired_turn(npc);
  if (turn > fired && turn <= turns_[npc]) return std::nullopt;
  if (turn != fired) return chooser_.choose(lead_of(npc), rows, turn);
  const auto index = static_cast<std::uint16_t>(&row(npc) - rows.rows.data());
  const auto candidates = rows.timetable.candidates(turn);
  const auto own = std::ranges::find_if(
      candidates.first(candidates.size() - 1),
      [&](const auto& each) { return index < each.row + rows.rows[each.row].alternatives; });
  return {{index, rows.timetable.start_of(turn, *own, town_.roster.lateness(npc))}};
}

// Finds the last row that has fired, from that turn backwards. With none, it gives the first row.
Agenda::Position Agenda::look_back(Slot npc, std::int64_t turn, RowChooser::Room room) const {
  const world::Schedule& rows = schedule_of(npc);
  if (!rows.has_choices) return {turn};
  for (std::int64_t ago = 0; ago < 2 * rows.timetable.turns_per_week(); ++ago) {
    if (const auto firing = chooser_.choose(lead_of(npc), rows, turn - ago, room)) {
      return {turn, {firing->row, static_cast<std::uint16_t>(ago)}};
    }
  }
  return {turn};
}

Agenda::Position Agenda::current_position(Slot npc, RowChooser::Room room) const {
  const world::Schedule& rows = schedule_of(npc);
  const std::int64_t turn = current_turn(npc);
  // The row that is chosen may start later than another of its turn.
  const auto firing = rows.has_choices && rows.timetable.candidates(turn).size() > 1
                          ? chooser_.choose(lead_of(npc), rows, turn, room)
                          : std::nullopt;
  return look_back(npc, firing && firing->start > town_.now() ? turn - 1 : turn, room);
}

void Agenda::choose_again(Slot npc) {
  put_at(npc, look_back(npc, turns_[npc], RowChooser::Room::kCounted));
}

bool Agenda::may_have_deadline(Slot npc) const {
  const world::Schedule& rows = schedule_of(npc);
  for (std::int64_t turn = turns_[npc] + 1; turn <= turns_[npc] + kTurnsAheadMax; ++turn) {
    const auto candidates = rows.timetable.candidates(turn);
    for (const schedule::Timetable::Candidate& candidate : candidates) {
      if (rows.rows[candidate.row].arrive_by) return true;
    }
    if (!rows.rows[candidates.back().row].time.may_be_skipped) break;
  }
  return false;
}

void Agenda::set_alarm(Slot npc) {
  alarms_.set(npc, next_row_tick(npc));
  if (may_have_deadline(npc) && lead_of(npc) == npc) undecided_.emplace_back(npc, turns_[npc]);
}

void Agenda::put_at(Slot npc, Position position) {
  turns_[npc] = position.turn;
  if (!choices_.empty()) choices_[npc] = position.choice;
}

void Agenda::move_to(Slot npc, Position position, std::vector<Change>& changes) {
  const world::Row& ended = row(npc);
  put_at(npc, position);
  set_alarm(npc);
  if (&row(npc) != &ended) changes.push_back({npc, &ended});
}

Slot Agenda::lead_of(Slot npc) const {
  for (const proto::NpcId id : town_.roster.party_of(npc)) {
    if (has_own_schedule(npc)) break;
    if (town_.roster.is_living(Slot(id)) && !has_own_schedule(Slot(id))) return Slot(id);
  }
  return npc;
}

Agenda::Position Agenda::position_of(Slot npc) const {
  return {turns_[npc], choices_.empty() ? Choice() : choices_[npc]};
}

// It wakes with its lead, so that it can take over at any time.
void Agenda::follow(Slot npc, Slot lead, std::vector<Change>& changes) {
  move_to(npc, position_of(lead), changes);
  alarms_.set(npc, alarms_.due(lead));
}

void Agenda::lead_party(Slot lead, std::vector<Change>& changes) {
  for (const proto::NpcId id : town_.roster.party_of(lead)) {
    const Slot member(id);
    if (member != lead && has_row(member) && lead_of(member) == lead && !waits_to_jump(member))
      follow(member, lead, changes);
  }
}

void Agenda::wake(Slot npc, std::vector<Change>& changes) {
  const Slot lead = lead_of(npc);
  if (lead == npc) {
    pass_turns(npc, changes);
    lead_party(npc, changes);
  } else if (alarms_.due(lead) != Alarms::kOff) {
    // Otherwise the lead has woken too, and is still to come.
    follow(npc, lead, changes);
  }
}

std::vector<Agenda::Change> Agenda::skip_ahead(Slot npc) {
  std::vector<Change> changes;
  const Slot lead = lead_of(npc);
  if (waits_to_jump(lead)) return changes;
  for (std::int64_t turn = turns_[lead] + 1; turn <= current_turn(lead) + kTurnsAheadMax; ++turn) {
    const auto firing = chooser_.choose(lead, schedule_of(lead), turn);
    if (!firing) continue;
    move_to(lead, {turn, {firing->row}}, changes);
    lead_party(lead, changes);
    break;
  }
  return changes;
}

float Agenda::gathering_m(Slot lead) const {
  float furthest_m = 0;
  for (const proto::NpcId id : town_.roster.party_of(lead)) {
    if (!has_row(Slot(id))) continue;
    const float away_m =
        glm::distance(town_.crowd.coordinates(Slot(id)), town_.crowd.coordinates(lead));
    if (away_m < world::kGatherRangeM) furthest_m = std::max(furthest_m, away_m);
  }
  // The others also need some steps to fall in.
  return furthest_m + static_cast<float>(town_.roster.party_of(lead).size());
}

void Agenda::note_skip(Slot npc, std::int64_t turn) {
  ++skipped_count_;
  if (!town_.recording) return;
  const world::Row& skipped = schedule_of(npc).row(turn);
  town_.note(npc, "row_skipped",
             {{"activity", town_.world.templates[skipped.activity.tree]},
              {"go", town_.world.name_of_destination(skipped.go)},
              {"when", town_.world.condition_of(skipped)}});
}

void Agenda::pass_turns(Slot npc, std::vector<Change>& changes) {
  const world::Schedule& rows = schedule_of(npc);
  const std::int64_t current = current_turn(npc);
  if (current <= turns_[npc]) return set_alarm(npc);
  if (!rows.has_choices) return move_to(npc, {current}, changes);
  // A district may have skipped any length of time.
  if (current - turns_[npc] > rows.timetable.turns_per_week()) {
    return move_to(npc, current_position(npc), changes);
  }
  Position position{turns_[npc], choices_[npc]};
  std::optional<RowChooser::Firing> firing;
  for (; position.turn < current; ++position.turn) {
    firing = chooser_.choose(lead_of(npc), rows, position.turn + 1);
    if (firing && firing->start > town_.now()) break;
    if (firing) {
      position.choice = {firing->row};
    } else {
      position.choice.turns_ago += position.choice.turns_ago < UINT16_MAX ? 1 : 0;
      note_skip(npc, position.turn + 1);
    }
  }
  move_to(npc, position, changes);
  if (position.turn < current)
    alarms_.set(npc, town_.calendar.first_tick_at_or_after(firing->start));
}

// Lists the deadlines up to the next row that would fire.
void Agenda::list_deadlines(Slot npc) {
  const world::Schedule& rows = schedule_of(npc);
  const schedule::Lateness lateness = town_.roster.lateness(npc);
  deadlines_.clear();
  for (std::int64_t turn = turns_[npc] + 1; turn <= turns_[npc] + kTurnsAheadMax; ++turn) {
    const std::optional<RowChooser::Firing> firing = chooser_.choose(lead_of(npc), rows, turn);
    if (firing && rows.rows[firing->row].arrive_by) {
      return deadlines_.push_back({{turn, {firing->row}}, firing->start});
    }
    for (const schedule::Timetable::Candidate& candidate : rows.timetable.candidates(turn)) {
      if (!rows.rows[candidate.row].arrive_by) continue;
      deadlines_.push_back({{turn, {static_cast<std::uint16_t>(candidate.row)}},
                            rows.timetable.start_of(turn, candidate, lateness),
                            false});
    }
    if (firing) return;
  }
}

// An NPC may be anywhere by the time that it must leave, such as on the far side of its patrol. So
// it measures the walk from where it stands, and looks again before its spare time could be gone
// even if it walked straight away from the place.
std::int64_t Agenda::judge_departure(Slot npc, std::vector<Change>& changes) {
  std::int64_t work = 0;
  list_deadlines(npc);
  for (const Deadline& deadline : deadlines_) {
    const world::DestinationId go = schedule_of(npc).rows[deadline.position.choice.row].go;
    const nav::GroundPoint& from = town_.position(npc);
    PlaceId place = reservations_.nearest_with_room(npc, go, from);
    if (place == world::kNoPlace) place = town_.places.nearest(npc, go, from);
    town_.crowd.find_open_route(npc, town_.stations.entrance(place, from, 1), scratch_, route_);
    work += route_.work;
    if (!route_.found) continue;
    const float speed_m_s = town_.roster.party_of(npc).empty()
                                ? town_.roster.speed_m_s(npc)
                                : town_.world.party_speed_m_s(npc.index());
    const float walk_s =
        (route_.length_m + gathering_m(npc)) / speed_m_s * kWalkAllowance + kSpareS;
    const proto::Tick spare_ticks = town_.calendar.first_tick_at_or_after(deadline.due) -
                                    town_.tick -
                                    static_cast<proto::Tick>(walk_s * proto::kTicksPerSecond);
    if (spare_ticks > proto::Tick{2} * proto::kTicksPerSecond) {
      alarms_.set(npc, std::min(alarms_.due(npc), town_.tick + spare_ticks * 4 / 9));
    } else if (deadline.fires) {
      move_to(npc, deadline.position, changes);
    }
  }
  lead_party(npc, changes);
  return work;
}

void Agenda::judge_departures(std::vector<Change>& changes) {
  for (std::int64_t work = 0; work < kRouteWorkPerTick && !undecided_.empty(); ++work) {
    const auto [npc, turn] = undecided_.front();
    undecided_.pop_front();
    if (turn == turns_[npc] && town_.roster.is_living(npc) && lead_of(npc) == npc)
      work += judge_departure(npc, changes);
  }
}

bool Agenda::needs_room_to_choose(Slot npc) const {
  const world::Schedule& rows = schedule_of(npc);
  if (!rows.skips_if_full) return false;
  const std::int64_t passed = current_turn(npc) - turns_[npc];
  if (passed != 1) return passed > 1;
  return std::ranges::any_of(rows.timetable.candidates(turns_[npc] + 1), [&](const auto& each) {
    return std::ranges::any_of(
        std::span(rows.rows).subspan(each.row, rows.rows[each.row].alternatives),
        &world::Row::skips_if_full);
  });
}

std::vector<Agenda::Change> Agenda::advance() {
  std::vector<Change> changes;
  alarms_.take_due(town_.tick, woken_);
  contenders_.clear();
  for (const Slot npc : woken_) {
    if (!choices_.empty() && needs_room_to_choose(npc)) {
      contenders_.push_back(npc);
    } else {
      wake(npc, changes);
    }
  }
  if (!undecided_.empty() || town_.world.parties.count() > 0) {
    judge_departures(changes);
    // One who changed rows twice is listed once, with the row that it was really in.
    std::ranges::stable_sort(changes, {}, &Change::npc);
    changes.erase(std::ranges::unique(changes, {}, &Change::npc).begin(), changes.end());
  }
  return changes;
}

std::vector<Agenda::Change> Agenda::advance(Slot npc) {
  std::vector<Change> changes;
  if (has_row(npc)) wake(npc, changes);
  return changes;
}

// An alarm that is too early does no harm, because advance() then sets it again.
void Agenda::retime(std::int64_t by_ms) {
  if (by_ms <= 0) return;
  alarms_.bring_forward(by_ms * town_.calendar.ticks_per_day() / schedule::kMsPerDay + 2);
}

void Agenda::start_jump() {
  undecided_.clear();
  std::vector<Slot> npcs = town_.roster.living();
  for (const Slot npc : npcs) alarms_.set(npc, Alarms::kOff);
  if (npcs.size() > kJumpWorkPerTick / kJumpWorkPerChange && !town_.avatars.empty()) {
    aoi::Coverage seen = aoi::Coverage::create(plan_bounds(town_.mesh)).value();
    for (const auto& [id, avatar] : town_.avatars) {
      seen.mark(avatar.position.x, avatar.position.z, avatar.view_range_m + proto::kViewMarginM);
    }
    std::ranges::stable_partition(npcs, [&](Slot npc) {
      const glm::vec3 position = town_.entities.position(npc);
      return seen.contains(position.x, position.z);
    });
  }
  to_jump_.assign(npcs.begin(), npcs.end());
}

Agenda::Jumped Agenda::continue_jump() {
  Jumped jumped;
  for (int work = 0; work < kJumpWorkPerTick && !to_jump_.empty(); to_jump_.pop_front()) {
    const Slot npc = to_jump_.front();
    const std::size_t changed = jumped.changes.size();
    // Nobody has given up any room yet. One who then finds its place full chooses again.
    if (waits_to_jump(npc)) {
      move_to(jumped.npcs.emplace_back(npc), current_position(npc, RowChooser::Room::kAssumed),
              jumped.changes);
      for (const proto::NpcId id : town_.roster.party_of(npc)) {
        if (!has_row(Slot(id)) || alarms_.due(Slot(id)) != Alarms::kOff) continue;
        if (lead_of(Slot(id)) != lead_of(npc)) continue;
        move_to(jumped.npcs.emplace_back(id), position_of(npc), jumped.changes);
      }
    }
    work += std::max<int>(kJumpWorkPerChange * (jumped.changes.size() - changed), 1);
  }
  std::ranges::sort(jumped.npcs);
  std::ranges::sort(jumped.changes, {}, &Change::npc);
  return jumped;
}

// Looks for a row in an edited schedule, back to the last turn in which some row must fire.
std::optional<Agenda::Position> Agenda::find_fired_row(const world::Schedule& rows,
                                                       std::int64_t turn, std::uint32_t text_hash) {
  for (std::int64_t ago = 0; ago < 2 * rows.timetable.turns_per_week(); ++ago) {
    for (const schedule::Timetable::Candidate& candidate : rows.timetable.candidates(turn - ago)) {
      const world::Row& first = rows.rows[candidate.row];
      for (std::size_t row = candidate.row; row < candidate.row + first.alternatives; ++row) {
        if (rows.rows[row].text_hash != text_hash) continue;
        return {{turn, {static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(ago)}}};
      }
      if (!first.time.may_be_skipped) return std::nullopt;
    }
  }
  return std::nullopt;
}

void Agenda::load(Slot npc, const saved::Schedule& in, const SnapshotReader& reader) {
  if (in.own()) {
    auto own = load_own_schedule(in, reader, town_.roster.group_of(npc));
    if (own.ok()) {
      set_own_schedule(npc, *std::move(own));
    } else {
      town_.note(npc, "schedule_dropped", {{"reason", std::string(own.status().message())}});
    }
  }
  // One who has set out early stays in the next row. One whose row has ended since it was saved
  // leaves that row at the next tick, unless a reload may have changed the rows.
  const world::Schedule& rows = schedule_of(npc);
  const schedule::Timetable& timetable = rows.timetable;
  const schedule::Lateness lateness = town_.roster.lateness(npc);
  const schedule::Moment row_start{reader.tick(in.row_start_ms())};
  const std::int64_t saved = timetable.turn_at(row_start, lateness);
  const std::int64_t current = current_turn(npc);
  const std::int64_t earliest =
      current - (reader.previous_world != nullptr ? 0 : timetable.turns_per_week());
  const bool same_calendar = std::abs(reader.tick(in.now_ms()) - town_.now().ms) <= kNudgeMaxMs;
  const bool stays = same_calendar && timetable.start_of(saved, lateness) == row_start &&
                     saved >= earliest &&
                     saved <= current + (rows.has_choices ? kTurnsAheadMax : 1);
  const saved::Schedule::Choice& choice = in.choice();
  if (!rows.has_choices || !(stays || reader.exact)) {
    return put_at(npc, stays ? Position{saved} : current_position(npc));
  }
  if (choice.text_hash() != rows.text_hash) {
    const std::optional<Position> same = find_fired_row(rows, saved, choice.row_hash());
    return put_at(npc, same ? *same : current_position(npc));
  }
  reader.require(choice.row() < rows.rows.size() && choice.turns_ago() <= UINT16_MAX, "a row");
  put_at(npc, {saved,
               {static_cast<std::uint16_t>(choice.row()),
                static_cast<std::uint16_t>(choice.turns_ago())}});
}

// Nudges of the clock can take an NPC some way from the current turn, but not years. One that
// waits for its part of a jump may be as far off as the calendar can be set.
void Agenda::serialize_exact(Slot npc, StateStream& stream) {
  stream.fields(turns_[npc]);
  alarms_.serialize(npc, stream);
  if (!stream.reading()) return;
  const std::int64_t weeks_max = alarms_.due(npc) == Alarms::kOff ? 1'000'000 : 100;
  const std::int64_t leeway = weeks_max * schedule_of(npc).timetable.turns_per_week();
  const std::int64_t current = current_turn(npc);
  stream.require(turns_[npc] >= current - leeway && turns_[npc] <= current + leeway, "a row");
}

}  // namespace townsfolk::sim
