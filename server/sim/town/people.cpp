#include "server/sim/town/people.h"

#include <algorithm>

namespace townsfolk::sim {

Person find_npc_called(const Town& town, Slot npc, const std::string& who) {
  if (who == "partner") {
    Person partner;
    town.hooks.find_partner(npc, partner);
    return partner;
  }
  const proto::NpcId own_id = town.roster.id_of(npc);
  for (const proto::NpcId id : town.roster.party_of(npc)) {
    if (!locate(town, Person::npc(id))) continue;
    const auto is_held = [&] {
      return town.roster.is_living(Slot(id)) && town.entities.control(npc).state(Slot(id)).held;
    };
    if (who == "leader" && !is_held()) {
      return id == own_id ? Person() : Person::npc(id);
    }
    if (id != own_id && town.world.roles[town.world.group_of(id).role] == who)
      return Person::npc(id);
  }
  const std::optional<Slot> here = town.roster.find(who);
  const std::optional<proto::NpcId> id = here ? town.roster.id_of(*here) : town.world.find_npc(who);
  return id && id != own_id && locate(town, Person::npc(*id)) ? Person::npc(*id) : Person();
}

std::optional<Transform> locate(const Town& town, Person person) {
  if (person.is_avatar()) {
    const auto avatar = town.avatars.find(person.id);
    if (avatar == town.avatars.end()) return std::nullopt;
    return {{avatar->second.position, avatar->second.velocity_m_s, avatar->second.facing}};
  }
  if (!person) return std::nullopt;
  if (const std::optional<Slot> npc = town.roster.slot_of(person.id)) {
    return town.entities.indoors(*npc) ? std::nullopt
                                       : std::optional(town.entities.transform(*npc));
  }
  const auto ghost = std::ranges::find(town.ghosts, person.id, &Ghost::id);
  if (ghost == town.ghosts.end()) return std::nullopt;
  return {{ghost->position, ghost->velocity_m_s}};
}

}  // namespace townsfolk::sim
