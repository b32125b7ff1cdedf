#include "server/sim/modules/director/npc_names.h"

#include <absl/strings/match.h>

namespace townsfolk::sim {
namespace {

bool is_same_name(std::string_view one, std::string_view other) {
  return absl::EqualsIgnoreCase({one.data(), one.size()}, {other.data(), other.size()});
}

}  // namespace

std::optional<proto::NpcId> file_npc_named(const world::World& world, std::string_view name) {
  const std::optional<proto::NpcId> id = world.find_npc(name);
  return id && is_same_name(world.name_of(*id), name) ? id : std::nullopt;
}

std::vector<Slot> npcs_named(const Town& town, std::string_view name) {
  if (name.empty()) return {};
  const Roster& roster = town.roster;
  std::vector<Slot> npcs;
  if (const std::optional<proto::NpcId> id = file_npc_named(town.world, name)) {
    if (const std::optional<Slot> npc = roster.slot_of(*id)) npcs.push_back(*npc);
  }
  for (const Slot npc : roster.spawned_named(name)) npcs.push_back(npc);
  return npcs;
}

}  // namespace townsfolk::sim
