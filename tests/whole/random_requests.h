#pragma once

#include <cstdint>
#include <string>

#include "proto/ids.h"
#include "tests/whole/dice.h"
#include "townsfolk/v1/request.pb.h"

// The requests that a director sends in a storm. Many of them should be refused.
namespace townsfolk::whole {

// The world file's people have ids below this, and spawned NPCs do not.
inline constexpr std::uint32_t kFileNpcIds = 32;

// Most are about `npc`, so that they build on each other. Whoever is spawned gets `fresh_name`.
v1::Order random_order(Dice& dice, proto::NpcId npc, const std::string& fresh_name);
// A question, or a change of the clock or the pace.
v1::Request random_request(Dice& dice, proto::NpcId npc);

// Sets the attribute by which NpcTracker knows an NPC's state.
v1::Order mark_order(proto::NpcId npc, std::uint32_t mark);

}  // namespace townsfolk::whole
