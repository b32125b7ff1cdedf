#pragma once

#include <optional>
#include <string>

#include "server/sim/simulation.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::scenario {

// Why a test failed.
struct Failure {
  // The message says the moment too.
  world::Diagnostic line;
  // Not set for something that never happened.
  std::optional<schedule::Moment> moment;
  // Of the NPC that the failure is about, if there is one.
  std::optional<v1::Explanation> explanation;
};

// Gives what `townsfolk explain` would say now, or nothing if the NPC is not living.
std::optional<v1::Explanation> explanation_of(std::optional<proto::NpcId> npc,
                                              const sim::Simulation& town);

// Such as "Mei (dancer, id 4)", or "guard (id 7)".
std::string npc_text(const v1::Explanation& npc);

}  // namespace townsfolk::scenario
