#include "server/sim/module/population.h"

#include "server/sim/activity/activities.h"

namespace townsfolk::sim {

NpcId Population::spawn(std::uint32_t entry, std::string name,
                        const std::optional<nav::GroundPoint>& position) {
  Town& town = services_.town;
  const NpcId npc = town.roster.add(entry, std::move(name));
  town.crowd.reassign(npc, town.roster.id_of(npc), town.roster.speed_m_s(npc));
  town.replicator.add(npc);
  town.decisions.clear(npc);
  give_life(npc, position);
  return npc;
}

void Population::give_life(NpcId npc, const std::optional<nav::GroundPoint>& position) {
  Town& town = services_.town;
  town.crowd.teleport(npc, position ? *position : town.birthplace(npc));
  town.crowd.set_present(npc, true);
  town.note(npc, "spawned");
  services_.trees.add(npc);
  services_.activities.add(npc, position.has_value());
  for (const auto& module : modules_) module->add(npc);
}

void Population::remove(NpcId npc) {
  Town& town = services_.town;
  for (const auto& module : modules_) module->remove(npc);
  services_.activities.remove(npc);
  services_.nearby.forget(npc);
  town.note(npc, "removed");
  town.crowd.set_present(npc, false);
  town.replicator.remove(npc);
  town.roster.remove(npc);
}

void Population::hand_on(NpcId npc) {
  // Its tree goes on there, so here it is not aborted.
  services_.shows.unclaim(npc);
  services_.trees.discard(npc);
  remove(npc);
  services_.town.replicator.mark_traveller(npc);
}

}  // namespace townsfolk::sim
