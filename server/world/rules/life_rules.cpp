#include "server/world/rules/life_rules.h"

namespace townsfolk::world {

std::uint32_t LifeRules::cap_total() const {
  std::uint32_t total = 0;
  for (const Species& kind : species) total += kind.cap;
  return total;
}

bool LifeRules::can_spawn_in(const Species& kind, HabitatId habitat) const {
  const std::vector<Site>& sites = habitats[habitat].sites;
  return std::ranges::find(sites, kind.spawning.site, &Site::kind) != sites.end();
}

}  // namespace townsfolk::world
