#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "proto/ids.h"
#include "server/world/yaml/diagnostics.h"

// The texts of refusals that a single server and a cluster's gateway both give.
namespace townsfolk::sim {

inline std::string no_such_npc(proto::NpcId id) {
  return fmt::format("no living NPC or creature has the id {}; it may have been removed", id);
}

inline std::string name_in_use(std::string_view name, proto::NpcId id) {
  return fmt::format("NPC {} already has the name {}; give another name, or remove that NPC", id,
                     world::quote(name));
}

}  // namespace townsfolk::sim
