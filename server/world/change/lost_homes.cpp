#include "server/world/change/lost_homes.h"

#include <algorithm>

#include "server/world/rules/world.h"

namespace townsfolk::world {

bool has_lost_homes(const Inventory& earlier, const Inventories& later) {
  for (NpcId npc = 0; npc < earlier.homes.size(); ++npc) {
    if (earlier.homes[npc] == kNoPlace) continue;
    const auto has_same_home = [&](const auto& world) {
      return npc < world->homes.size() && world->homes[npc] != kNoPlace &&
             world->place_names[world->homes[npc]] == earlier.place_names[earlier.homes[npc]];
    };
    if (std::ranges::none_of(later, has_same_home)) return true;
  }
  return false;
}

}  // namespace townsfolk::world
