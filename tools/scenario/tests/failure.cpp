#include "tools/scenario/tests/failure.h"

#include <fmt/core.h>

#include "server/host/instance/simulation_requests.h"

namespace townsfolk::scenario {

std::optional<v1::Explanation> explanation_of(std::optional<proto::NpcId> npc,
                                              const sim::Simulation& town) {
  if (!npc || *npc == proto::kNoNpc) return std::nullopt;
  return host::explain_entity(*npc, town);
}

std::string npc_text(const v1::Explanation& npc) {
  return fmt::format("{} ({}id {})", npc.name().empty() ? npc.role() : npc.name(),
                     npc.name().empty() ? "" : npc.role() + ", ", npc.npc_id());
}

}  // namespace townsfolk::scenario
