#pragma once

#include "cognition/common/state_stream.h"
#include "server/nav/crowd/carry_ground.h"
#include "server/sim/town.h"

// For values that point into the world or the town. Reading, each refuses what points nowhere, and
// follows the stream's Drift.
namespace townsfolk::sim {

using nav::carry_goal;
using nav::carry_ground;
using nav::carry_ground_or_none;
using nav::carry_position;

void carry_place(const world::World& world, PlaceId& place, StateStream& stream);
void carry_place_or_none(const world::World& world, PlaceId& place, StateStream& stream);
// Of a living NPC.
void carry_slot(const Town& town, NpcId& npc, StateStream& stream);
// A slot on the roster, whether or not anyone lives in it.
void carry_any_slot(const Town& town, NpcId& npc, StateStream& stream);
// Far enough from the ends of its type that sums of a few cannot overflow.
void carry_tick(proto::Tick& tick, StateStream& stream);
void carry_tree(const world::World& world, behaviour::TreeId& tree, StateStream& stream);
// An index into WorldInfo::activities, and one into WorldInfo::animations.
void carry_activity(const world::World& world, proto::NameId& activity, StateStream& stream);
void carry_animation(const world::World& world, proto::NameId& animation, StateStream& stream);
void carry_symbol(const world::World& world, behaviour::Symbol& text, StateStream& stream);
void carry_invocation(const world::World& world, behaviour::Invocation& invocation,
                      StateStream& stream);
// Of Program::state_bytes(tree) bytes. Where the trees have drifted, it is started afresh.
void carry_tree_state(const world::World& world, behaviour::TreeId tree, std::byte* state,
                      StateStream& stream);
// As many bytes as Program::initial_attributes().
void carry_attributes(const Town& town, std::byte* attributes, StateStream& stream);

// For an ordered map whose keys and values need checks: `carry_entry(key, value)` carries both.
template <typename Map, typename CarryEntry>
void carry_entries(Map& map, StateStream& stream, const CarryEntry& carry_entry) {
  std::size_t left = stream.pass_count(map.size());
  if (!stream.reading()) {
    for (auto& entry : map) {
      typename Map::key_type key = entry.first;
      carry_entry(key, entry.second);
    }
    return;
  }
  for (map.clear(); left > 0; --left) {
    typename Map::key_type key{};
    typename Map::mapped_type value{};
    carry_entry(key, value);
    map.emplace_hint(map.end(), key, std::move(value));
  }
}

}  // namespace townsfolk::sim
