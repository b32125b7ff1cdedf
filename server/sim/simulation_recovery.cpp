// How a reload takes back what an earlier reload dropped.
#include <string>
#include <vector>

#include "server/sim/district/hand_over.h"
#include "server/sim/inspect/reload_report.h"
#include "server/sim/simulation_parts.h"

namespace townsfolk::sim {
namespace {

std::vector<proto::NpcId> returning_ids(const Roster& earlier, const world::Recovery& recovery) {
  std::vector<proto::NpcId> ids = recovery.npcs;
  // A world with too little room kept the first of the spawned, in the order of their slots.
  std::uint32_t spawned = 0;
  for (const NpcId npc : earlier.living()) {
    if (earlier.id_of(npc) < proto::kFirstPassingId) continue;
    if (recovery.entries.contains(earlier.group_of(npc).entry) ||
        ++spawned > recovery.spawned_kept) {
      ids.push_back(earlier.id_of(npc));
    }
  }
  return ids;
}

}  // namespace

void Simulation::Parts::recover(const Parts& earlier, const world::Recovery& recovery) {
  if (!recovery.attributes.empty()) trees.inherit_attributes(earlier.trees, &recovery.attributes);
  for (const auto& module : modules) {
    if (const Module* same = earlier.counterpart_of(*module)) module->recover(*same, recovery);
  }
  add_recovery(town, recover_npcs(earlier, recovery), recovery, reload_report);
}

// The earlier town is reloaded into this world, and the NPCs then travel from it as over a border.
std::vector<NpcId> Simulation::Parts::recover_npcs(const Parts& earlier,
                                                   const world::Recovery& recovery) {
  const std::vector<proto::NpcId> ids = returning_ids(earlier.town.roster, recovery);
  if (ids.empty()) return {};
  Parts source(world, {.threads = threads}, &earlier);
  const HandOver packer(source.services, source.modules);
  HandOver unpacker(services, modules);
  std::vector<NpcId> returned;
  std::uint32_t unread = 0;
  for (const proto::NpcId id : ids) {
    const std::optional<NpcId> npc = source.town.roster.slot_of(id);
    if (!npc || town.roster.slot_of(id)) continue;
    if (id >= proto::kFirstPassingId && !town.roster.has_spare_slot()) continue;
    if (source.activities.is_spectator(*npc)) source.activities.return_to_row(*npc);
    if (!unpacker.unpack(packer.pack(*npc), source.town.roster.home(*npc))) ++unread;
    returned.push_back(town.roster.slot_of(id).value());
  }
  if (unread > 0) {
    reload_report.lines.push_back("the state of " + std::to_string(unread) +
                                  " NPCs could not be brought back, so they start afresh");
  }
  return returned;
}

}  // namespace townsfolk::sim
