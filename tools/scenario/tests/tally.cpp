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

// What `everyone` lists under `only`. An NPC that is named there counts even if it is gone.
const NpcSet& Tally::required() const {
  static const NpcSet kNone;
  const bool lists = expectation_.kind == Expectation::Kind::kEveryone && expectation_.choice.only;
  return lists ? *expectation_.choice.only : kNone;
}

bool Tally::may_choose(proto::NpcId id, const std::optional<sim::NpcState>& npc) const {
  if (!npc && !required().npcs.contains(id)) return false;
  const Choice& choice = expectation_.choice;
  const proto::NameId role = npc ? npc->role : town_.world().group_of(id).role;
  return (!choice.only || choice.only->has(id, role)) && !choice.except.has(id, role);
}

void Tally::note_choice(proto::NpcId id, const std::optional<sim::NpcState>& npc) {
  if (required().npcs.contains(id)) ever_chosen_.npcs.insert(id);
  if (!npc) return;
  if (required().roles.contains(npc->role)) ever_chosen_.roles.insert(npc->role);
  if (const auto own = expectation_.state.own; own && !has_chosen_an_owner_) {
    has_chosen_an_owner_ = town_.own_place_of(id, *own) != world::kNoPlace;
  }
}

std::optional<std::string> Tally::never_chosen() const {
  for (const proto::NpcId id : required().npcs) {
    if (!ever_chosen_.npcs.contains(id)) return town_.world().name_of(id);
  }
  for (const proto::NameId role : required().roles) {
    if (!ever_chosen_.roles.contains(role)) return town_.world().roles[role];
  }
  return std::nullopt;
}

std::optional<std::string> Tally::missing() const {
  for (const proto::NpcId id : required().npcs) {
    const auto entry = entry_of_.find(id);
    if (entry == entry_of_.end() || entries_[entry->second].mark != Mark::kOutOfState) continue;
    const std::optional<sim::NpcState> npc = town_.state_of(id);
    if (!npc || npc->has_left_town) return town_.world().name_of(id);
  }
  return std::nullopt;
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
         (!wanted.doing || npc.activity == wanted.doing ||
          (npc.is_within_row && npc.row_activity == wanted.doing)) &&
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
  const bool is_in_town = npc && !npc->has_left_town;
  if ((is_in_town || required().npcs.contains(entry.npc)) &&
      (!npc || holds(expectation_.choice.where, entry.npc))) {
    entry.mark = is_in_town && is_in_state(entry.npc, *npc) ? Mark::kInState : Mark::kOutOfState;
    if (before == Mark::kNotChosen) note_choice(entry.npc, npc);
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
  for (const proto::NpcId id : required().npcs) look_at(id);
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
