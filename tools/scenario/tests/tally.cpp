#include "tools/scenario/tests/tally.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace townsfolk::scenario {
namespace {

// How many NPCs are looked at in a tick, besides those that the tick reported on.
constexpr std::size_t kPolledForSilentChanges = 2000;
constexpr std::size_t kPolledOtherwise = 100;

}  // namespace

bool Tally::may_choose(proto::NpcId id, const std::optional<sim::NpcState>& npc) const {
  const Choice& choice = expectation_.choice;
  return npc && (!choice.only || choice.only->has(id, npc->role)) &&
         !choice.except.has(id, npc->role);
}

bool Tally::holds(behaviour::ConditionId condition, proto::NpcId id) const {
  return condition == behaviour::kNoCondition || town_.holds(condition, id);
}

bool Tally::chooses(proto::NpcId id) const {
  return may_choose(id, town_.state_of(id)) && holds(expectation_.choice.where, id);
}

bool Tally::has_wanted_place(proto::NpcId id, const sim::NpcState& npc) const {
  const State& wanted = expectation_.state;
  if (npc.place == world::kNoPlace) return false;
  if (wanted.own) return npc.place == town_.own_place_of(id, *wanted.own);
  if (!wanted.destination) return npc.place == wanted.place;
  return std::ranges::count(town_.world().kind_of(npc.place).destinations, *wanted.destination) > 0;
}

bool Tally::is_in_state(proto::NpcId id, const sim::NpcState& npc) const {
  const State& wanted = expectation_.state;
  if (wanted.late_over_s) {
    return npc.late_s > *wanted.late_over_s && (!wanted.doing || npc.row_activity == *wanted.doing);
  }
  return (!wanted.indoors || npc.indoors == *wanted.indoors) &&
         (!wanted.doing || npc.activity == wanted.doing) &&
         (!wanted.names_place() || (npc.is_at_place && has_wanted_place(id, npc))) &&
         holds(wanted.that, id);
}

void Tally::mark(Entry& entry, const std::optional<sim::NpcState>& npc) {
  // Under `everyone` with `sometime`, each NPC may reach the state at a moment of its own.
  if (entry.mark == Mark::kInState && expectation_.sometime &&
      expectation_.kind == Expectation::Kind::kEveryone) {
    return;
  }
  const Mark before = std::exchange(entry.mark, Mark::kNotChosen);
  --counts_[static_cast<int>(before)];
  if (npc && !npc->has_left_town && holds(expectation_.choice.where, entry.npc)) {
    entry.mark = is_in_state(entry.npc, *npc) ? Mark::kInState : Mark::kOutOfState;
  }
  ++counts_[static_cast<int>(entry.mark)];
  if (before != entry.mark && before != Mark::kNotChosen) entry.changed_at = town_.current_tick();
}

void Tally::look_at(proto::NpcId id) {
  const std::optional<sim::NpcState> npc = town_.state_of(id);
  if (const auto known = entry_of_.find(id); known != entry_of_.end()) {
    mark(entries_[known->second], npc);
  } else if (may_choose(id, npc)) {
    entry_of_.emplace(id, entries_.size());
    ++counts_[static_cast<int>(Mark::kNotChosen)];
    mark(entries_.emplace_back(Entry{id}), npc);
  }
}

void Tally::recount() {
  for (Entry& entry : entries_) mark(entry, town_.state_of(entry.npc));
  for (const proto::NpcId id : town_.living_npcs()) {
    if (!entry_of_.contains(id)) look_at(id);
  }
}

void Tally::update(std::span<const proto::NpcId> changed) {
  for (const proto::NpcId id : changed) look_at(id);
  const bool changes_silently = expectation_.state.late_over_s ||
                                expectation_.state.that != behaviour::kNoCondition ||
                                expectation_.choice.where != behaviour::kNoCondition;
  const std::size_t polled =
      std::min(entries_.size(), changes_silently ? kPolledForSilentChanges : kPolledOtherwise);
  for (std::size_t count = 0; count < polled; ++count) {
    if (++next_polled_ >= entries_.size()) next_polled_ = 0;
    Entry& entry = entries_[next_polled_];
    mark(entry, town_.state_of(entry.npc));
  }
}

bool Tally::is_bound_for_state(proto::NpcId id) const {
  const std::optional<sim::NpcState> npc = town_.state_of(id);
  return npc && (has_wanted_place(id, *npc) || npc->row_activity == expectation_.state.doing);
}

std::optional<proto::NpcId> Tally::example(Mark mark) const {
  std::optional<std::tuple<bool, bool, proto::Tick, proto::NpcId>> best;
  for (const Entry& entry : entries_) {
    if (entry.mark != mark) continue;
    const std::tuple rank(entry.changed_at != town_.current_tick(), !is_bound_for_state(entry.npc),
                          -entry.changed_at, entry.npc);
    best = std::min(rank, best.value_or(rank));
  }
  return best ? std::optional(std::get<3>(*best)) : std::nullopt;
}

}  // namespace townsfolk::scenario
