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

}  // namespace townsfolk::sim
