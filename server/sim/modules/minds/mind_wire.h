#pragma once

#include "server/sim/modules/minds/mind_parts.h"

// Where minds meet the messages of the wire.
namespace townsfolk::sim {

// Nothing unless the order is to emit a stimulus.
std::optional<proto::Outcome> obey_mind_order(MindParts& parts, const v1::Order& order);
// A player's greeting, words or gift are appraised and remembered.
void witness_interaction(MindParts& parts, const v1::Order& order);
void explain_mind(const MindParts& parts, const Mind& mind, v1::Explanation& explanation);
void record_mind(const MindParts& parts, const Mind& mind, NpcRecord& record);

}  // namespace townsfolk::sim
