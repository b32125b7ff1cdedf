#include "server/sim/population.h"

#include "server/sim/errands.h"

namespace townsfolk::sim {

NpcId Population::spawn(std::uint32_t entry, std::string name,
                        const std::optional<nav::GroundPoint>& position) {
  Town& town = core_.town;
  const NpcId npc = town.roster.add(entry, std::move(name));
  town.crowd.reassign(npc, town.roster.id_of(npc), town.roster.speed_m_s(npc));
  town.publisher.add(npc);
  town.decisions.clear(npc);
  give_life(npc, position);
  return npc;
}

void Population::give_life(NpcId npc, const std::optional<nav::GroundPoint>& position) {
  Town& town = core_.town;
  town.crowd.teleport(npc, position ? *position : town.birthplace(npc));
  town.crowd.set_present(npc, true);
  town.note(npc, "spawned");
  core_.minds.add(npc);
  core_.errands.add(npc, position.has_value());
  for (const auto& faculty : faculties_) faculty->add(npc);
}

void Population::remove(NpcId npc) {
  Town& town = core_.town;
  for (const auto& faculty : faculties_) faculty->remove(npc);
  core_.errands.remove(npc);
  core_.nearby.forget(npc);
  town.note(npc, "removed");
  town.crowd.set_present(npc, false);
  town.publisher.remove(npc);
  town.roster.remove(npc);
}

void Population::hand_on(NpcId npc) {
  // Its tree goes on there, so here it is not aborted.
  core_.shows.unclaim(npc);
  core_.minds.discard(npc);
  remove(npc);
  core_.town.publisher.mark_traveller(npc);
}

}  // namespace townsfolk::sim
