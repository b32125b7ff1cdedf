#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/scenario/tests/expectation.h"

namespace townsfolk::scenario {

// Counts the chosen NPCs, and those of them that are in an expectation's state.
//
// After a tick, the tally looks again at each NPC that the tick reported on, and at a fixed number
// of the others in turn. So in a large town, a part of the state that no event announces, such as a
// condition, may be out of date until recount() is called.
class Tally {
 public:
  enum class Mark : std::uint8_t { kNotChosen, kOutOfState, kInState };

  // Both must outlive this object.
  Tally(const Expectation& expectation, const sim::Simulation& town)
      : expectation_(expectation), town_(town) {}

  void recount();
  // It needs that the tally was counted or updated in the tick before.
  void update(std::span<const proto::NpcId> changed);

  std::int64_t in_state() const { return count_of(Mark::kInState); }
  std::int64_t chosen() const { return in_state() + count_of(Mark::kOutOfState); }
  // One of the NPCs that have the mark. It prefers one that has just got it, and then one whose row
  // has the state's place or template.
  std::optional<proto::NpcId> example(Mark mark) const;
  bool chooses(proto::NpcId id) const;

  // These two are for `everyone`. The first gives a role or a name in `only` that has had no chosen
  // NPC so far. The second gives a name there whose NPC is counted, and is not in the town.
  std::optional<std::string> never_chosen() const;
  std::optional<std::string> missing() const;
  // Whether an NPC that has the state's own place was ever chosen.
  bool has_chosen_an_owner() const { return has_chosen_an_owner_; }

 private:
  struct Entry {
    proto::NpcId npc = 0;
    Mark mark = Mark::kNotChosen;
    // When it last came into the state, or left it.
    proto::Tick changed_at = -1;
  };

  std::int64_t count_of(Mark mark) const { return counts_[static_cast<int>(mark)]; }
  const NpcSet& required() const;
  void note_choice(proto::NpcId id, const std::optional<sim::NpcState>& npc);
  bool may_choose(proto::NpcId id, const std::optional<sim::NpcState>& npc) const;
  bool holds(behaviour::ConditionId condition, proto::NpcId id) const;
  bool has_wanted_place(proto::NpcId id, const sim::NpcState& npc) const;
  bool is_bound_for_state(proto::NpcId id) const;
  bool is_in_state(proto::NpcId id, const sim::NpcState& npc) const;
  void mark(Entry& entry, const std::optional<sim::NpcState>& npc);
  void look_at(proto::NpcId id);

  const Expectation& expectation_;
  const sim::Simulation& town_;
  // Every NPC that `only` and `except` have allowed.
  std::vector<Entry> entries_;
  absl::flat_hash_map<proto::NpcId, std::size_t> entry_of_;
  // By Mark.
  std::array<std::int64_t, 3> counts_{};
  std::size_t next_polled_ = 0;
  // Those of required() that were ever chosen.
  NpcSet ever_chosen_;
  bool has_chosen_an_owner_ = false;
};

}  // namespace townsfolk::scenario
