#include "server/sim/modules/overrides/overrides.h"

#include <fmt/format.h>

#include "server/sim/activity/obstacles.h"
#include "server/sim/modules/overrides/overrides.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

Overrides::Overrides(const Services& services)
    : town_(services.town),
      rules_(town_.world.overrides),
      agenda_(services.agenda),
      reservations_(services.reservations),
      activities_(services.activities),
      conditions_(services.conditions),
      kind_(activities_.add_kind({.name = "override",
                                  .priority = kOverridePriority,
                                  .interrupts = ActivityKind::Interrupts::kAnyone,
                                  .survives_calendar_jump = true,
                                  .replaces_day = true,
                                  .on_event =
                                      [this](Slot npc, ActivityEvent event) {
                                        if (event == ActivityEvent::kNoWay) give_up(npc);
                                      }})),
      counts_(rules_.size()),
      states_(town_.roster.slot_count()),
      alarms_(town_.roster.slot_count()) {
  for (const world::Override& rule : rules_) {
    causes_.push_back(fmt::format("the override {}, as `{}` holds", rule.name,
                                  town_.world.program.code().conditions[rule.when].text));
  }
  add_section();
  town_.hooks.leaving.connect([this](Slot npc) {
    if (states_[npc].running < rules_.size()) --counts_[states_[npc].running];
    states_[npc] = {};
    alarms_.set(npc, Alarms::kOff);
  });
  town_.hooks.metrics.connect(std::bind_front(&Overrides::add_metrics, this));
}

std::span<const Slot> Overrides::take_due() {
  alarms_.take_due(town_.tick, due_);
  return due_;
}

bool Overrides::holds(Index index, Slot npc) {
  return index < rules_.size() && rules_[index].roles[town_.roster.group_of(npc).role] &&
         conditions_.holds(rules_[index].when, npc, town_.now());
}

Overrides::Index Overrides::first_that_holds(Slot npc) {
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    if (holds(index, npc)) return index;
  }
  return kNone;
}

// There is no spread after a jump of the clock, or for an override that an earlier one has hidden.
void Overrides::want(Slot npc, Index index, Travel travel) {
  constexpr std::uint64_t kUse = purpose("override spread");
  State& state = states_[npc];
  const bool spreads = index < state.wanted && travel == Travel::kOnFoot;
  state.wanted = index;
  state.no_way = 0;
  proto::Tick ticks = 0;
  if (spreads) {
    const float share = Random(town_.world.seed, town_.roster.shared_id_of(npc), kUse).unit();
    ticks = static_cast<proto::Tick>(share * rules_[index].spread_s / town_.game_s_per_tick);
  }
  alarms_.set(npc, ticks > 0 ? town_.tick + ticks : Alarms::kOff);
}

bool Overrides::review(Slot npc, Travel travel) {
  const State& state = states_[npc];
  const Index first = first_that_holds(npc);
  if (first != state.wanted || travel == Travel::kAtOnce) want(npc, first, travel);
  if (state.running != kNone && !may_stay(npc, travel)) {
    // One that goes on to another override does not resume its day in between.
    const bool is_taken = travel == Travel::kOnFoot && take_from(npc, first, kNone, travel);
    if (!is_taken) release(npc, travel);
    if (travel == Travel::kAtOnce) take_from(npc, first, kNone, travel);
    return true;
  }
  return take_from(npc, first, state.running, travel) ||
         (travel == Travel::kAtOnce && activities_.skip_walk(npc, kind_));
}

// After a jump of the clock, one who would now be asleep was never taken.
bool Overrides::may_stay(Slot npc, Travel travel) {
  const Index index = states_[npc].running;
  if (index != states_[npc].wanted && !holds(index, npc)) return false;
  return rules_[index].forces || (agenda_.row(npc).interruptible &&
                                  !(travel == Travel::kAtOnce && agenda_.row(npc).sleeps));
}

bool Overrides::take_from(Slot npc, Index first, Index end, Travel travel) {
  for (std::size_t index = first; index < std::min<std::size_t>(end, rules_.size()); ++index) {
    const bool is_due = index == first ? alarms_.due(npc) == Alarms::kOff : holds(index, npc);
    if (is_due && try_to_take(npc, index, travel)) return true;
  }
  return false;
}

bool Overrides::try_to_take(Slot npc, Index index, Travel travel) {
  const State& state = states_[npc];
  const world::Override& rule = rules_[index];
  const bool is_out = state.running != kNone || !town_.entities.indoors(npc);
  const bool is_busy =
      activities_.top_priority(npc) > kOverridePriority && activities_.top_caller(npc) != kind_;
  if ((state.no_way >> index & 1) != 0 || is_busy ||
      !(rule.forces || (is_out && agenda_.row(npc).interruptible))) {
    return false;
  }
  PlaceId place = place_with_party(npc, index);
  if (place == world::kNoPlace) place = activities_.find_room(npc, rule.row.go, kind_);
  if (place == world::kNoPlace) return false;
  if (travel == Travel::kOnFoot && !may_reach_place(town_, npc, place)) {
    note_no_way(npc, index);
    return false;
  }
  set_running(npc, index);
  activities_.start(
      npc, kind_,
      {.place = place, .tree = rule.row.activity, .status = rule.name, .cause = causes_[index]},
      travel);
  return true;
}

// The first member whom the override takes prefers a place that has room for all.
PlaceId Overrides::place_with_party(Slot npc, Index index) {
  const std::span<const proto::NpcId> party = town_.roster.party_of(npc);
  const world::DestinationId go = rules_[index].row.go;
  if (party.empty() || world::is_own(go)) return world::kNoPlace;
  for (const proto::NpcId id : party) {
    if (states_[id].running != index) continue;
    const PlaceId place = reservations_.room_of({Slot(id), kind_});
    if (place != world::kNoPlace && reservations_.has_room(place)) return place;
  }
  return reservations_.nearest_with_room_if(npc, go, town_.position(npc), [&](PlaceId place) {
    return reservations_.occupants(place) + party.size() <= town_.world.kind_of(place).capacity;
  });
}

// One whose place has closed looks for another in the next tick.
void Overrides::give_up(Slot npc) {
  if (reservations_.is_closed(activities_.stacks().find(npc, kind_)->activity.place)) {
    alarms_.set(npc, town_.tick + 1);
  } else {
    note_no_way(npc, states_[npc].running);
  }
  release(npc, Travel::kOnFoot);
}

std::vector<Slot> Overrides::list_untaken() const {
  std::vector<Slot> npcs;
  for (std::uint32_t index = 0; index < states_.size(); ++index) {
    if (states_[index].wanted != states_[index].running) npcs.emplace_back(index);
  }
  return npcs;
}

void Overrides::note_no_way(Slot npc, Index index) {
  if (index >= rules_.size()) return;
  states_[npc].no_way |= std::uint64_t{1} << index;
  may_have_no_ways_ = true;
  if (town_.recording) town_.note(npc, "override_unreachable", {{"override", rules_[index].name}});
}

std::vector<Slot> Overrides::forget_no_ways() {
  std::vector<Slot> npcs;
  if (!std::exchange(may_have_no_ways_, false)) return npcs;
  for (std::uint32_t index = 0; index < states_.size(); ++index) {
    if (std::exchange(states_[index].no_way, 0) != 0) npcs.emplace_back(index);
  }
  return npcs;
}

void Overrides::release(Slot npc, Travel travel) {
  set_running(npc, kNone);
  activities_.end(npc, kind_, travel);
}

bool Overrides::forget(Slot npc) {
  const bool was_running = states_[npc].running != kNone;
  want(npc, kNone, Travel::kAtOnce);
  if (was_running) release(npc, Travel::kAtOnce);
  return was_running;
}

void Overrides::set_running(Slot npc, Index index) {
  if (const Index before = std::exchange(states_[npc].running, index); before < rules_.size()) {
    --counts_[before];
    if (town_.recording) town_.note(npc, "override_ended", {{"override", rules_[before].name}});
  }
  if (index == kNone) return;
  ++counts_[index];
  if (town_.recording) town_.note(npc, "override_started", {{"override", rules_[index].name}});
}

void Overrides::add_section() {
  const auto capture = [this](Cut& cut) {
    return [&rules = rules_, &states = cut.copy(states_), &alarms = cut.copy(alarms_)](
               Slot npc, saved::Override& out, NpcOutput& more) {
      const State state = states[npc];
      if (state.wanted == kNone && state.running == kNone) return false;
      if (state.wanted < rules.size()) out.set_wanted(more.writer.name(rules[state.wanted].name));
      if (state.running < rules.size())
        out.set_running(more.writer.name(rules[state.running].name));
      if (alarms.due(npc) != Alarms::kOff) out.set_due_tick(alarms.due(npc));
      out.set_no_way(state.no_way);
      return true;
    };
  };
  town_.sections.add("overrides")
      .captured_npcs<saved::Override>(capture, std::bind_front(&Overrides::load, this));
}

void Overrides::load(Slot npc, const saved::Override& in, const SnapshotReader& reader) {
  State& state = states_[npc];
  state.wanted = reader.find_in(rules_, in.wanted()).value_or(kNone);
  // A reload may have opened a way.
  state.no_way = reader.previous_world == nullptr ? in.no_way() : 0;
  may_have_no_ways_ |= state.no_way != 0;
  if (in.has_due_tick() && state.wanted != kNone) alarms_.set(npc, reader.tick(in.due_tick()));
  const Frame* frame = activities_.stacks().find(npc, kind_);
  if (frame == nullptr) return;
  const std::optional<std::uint32_t> index = reader.find_in(rules_, in.running());
  const bool is_same = index && frame->activity.tree == rules_[*index].row.activity &&
                       reservations_.suits(npc, rules_[*index].row.go, frame->activity.place);
  state.running = is_same ? *index : kStale;
  if (is_same) ++counts_[*index];
}

void Overrides::add_metrics(std::vector<Metric>& metrics) const {
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    metrics.push_back({"override_npcs",
                       "NPCs that an override has taken from their schedules.",
                       Metric::Kind::kGauge,
                       static_cast<double>(counts_[index]),
                       {"override", rules_[index].name}});
  }
}

}  // namespace townsfolk::sim
