#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/world/rules/world.h"

// One expectation of a test, with its names looked up in the world.
namespace townsfolk::scenario {

// Some roles, and some NPCs by name.
struct NpcSet {
  std::set<proto::NameId> roles;
  std::set<proto::NpcId> npcs;

  bool has(proto::NpcId npc, proto::NameId role) const {
    return roles.contains(role) || npcs.contains(npc);
  }
};

// Which NPCs an expectation is about.
struct Choice {
  std::optional<NpcSet> only;
  NpcSet except;
  behaviour::ConditionId where = behaviour::kNoCondition;
};

// An NPC is in the state if every part that is set is true for it.
struct State {
  // One of these three stands for the key `at`.
  std::optional<world::DestinationId> own;
  std::optional<world::PlaceId> place;
  std::optional<world::DestinationId> destination;
  // With `late_over_s`, it is the template of the row that the NPC is late for.
  std::optional<behaviour::TreeId> doing;
  std::optional<bool> indoors;
  std::optional<double> late_over_s;
  behaviour::ConditionId that = behaviour::kNoCondition;

  bool names_place() const { return own || place || destination; }
};

// When an expectation is checked.
struct Window {
  // The part of each day. It may go on past midnight, and a time such as 24:00 starts it on another
  // day.
  std::int64_t from_ms = 0;
  std::int64_t length_ms = schedule::kMsPerDay;
  // Which of its ends were written. The key `at` gives both.
  bool has_from = false;
  bool has_until = false;
  // The days on which that part starts. If there are none, every day counts.
  std::set<std::int64_t> days;
  behaviour::ConditionId when = behaviour::kNoCondition;
  double grace_s = 0;
};

struct Expectation {
  // `someone` and `nobody` are counts.
  enum class Kind : std::uint8_t { kCount, kEveryone, kTown };

  world::Position written_at;
  // The expectation's name, or else its main key and value as they were written.
  std::string title;
  Kind kind = Kind::kCount;
  std::int64_t at_least = 0;
  std::optional<std::int64_t> at_most;
  Choice choice;
  // For kTown, only `that` is set.
  State state;
  Window window;
  bool sometime = false;
};

}  // namespace townsfolk::scenario
