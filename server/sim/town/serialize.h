#pragma once

#include "base/state_stream.h"
#include "server/nav/crowd/serialize_ground.h"
#include "server/sim/town/town.h"

// For values that point into the world or the town. Reading, each refuses what points nowhere, and
// follows the stream's Drift.
namespace townsfolk::sim {

using nav::serialize_goal;
using nav::serialize_ground;
using nav::serialize_ground_or_none;
using nav::serialize_position;

void serialize_place(const world::World& world, PlaceId& place, StateStream& stream);
void serialize_place_or_none(const world::World& world, PlaceId& place, StateStream& stream);
// Of a living NPC.
void serialize_slot(const Town& town, NpcId& npc, StateStream& stream);
// A slot on the roster, whether or not anyone lives in it.
void serialize_any_slot(const Town& town, NpcId& npc, StateStream& stream);
// Far enough from the ends of its type that sums of a few cannot overflow.
void serialize_tick(proto::Tick& tick, StateStream& stream);
void serialize_tree(const world::World& world, behaviour::TreeId& tree, StateStream& stream);
// An index into WorldInfo::activities, and one into WorldInfo::animations.
void serialize_activity(const world::World& world, proto::NameId& activity, StateStream& stream);
void serialize_animation(const world::World& world, proto::NameId& animation, StateStream& stream);
void serialize_symbol(const world::World& world, behaviour::Symbol& text, StateStream& stream);
void serialize_invocation(const world::World& world, behaviour::Invocation& invocation,
                          StateStream& stream);
// Of Program::state_bytes(tree) bytes. Where the trees have drifted, it is started afresh.
void serialize_tree_state(const world::World& world, behaviour::TreeId tree, std::byte* state,
                          StateStream& stream);
// As many bytes as Program::initial_attributes().
void serialize_attributes(const Town& town, std::byte* attributes, StateStream& stream);

// For an ordered map whose keys and values need checks: `serialize_entry(key, value)` carries both.
template <typename Map, typename SerializeEntry>
void serialize_entries(Map& map, StateStream& stream, const SerializeEntry& serialize_entry) {
  std::size_t left = stream.item_count(map.size());
  if (!stream.reading()) {
    for (auto& entry : map) {
      typename Map::key_type key = entry.first;
      serialize_entry(key, entry.second);
    }
    return;
  }
  for (map.clear(); left > 0; --left) {
    typename Map::key_type key{};
    typename Map::mapped_type value{};
    serialize_entry(key, value);
    map.emplace_hint(map.end(), key, std::move(value));
  }
}

}  // namespace townsfolk::sim
