#include "server/sim/module/module.h"
#include "server/sim/modules/creatures/life.h"
#include "server/sim/modules/director/director.h"
#include "server/sim/modules/goals/make_goals.h"
#include "server/sim/modules/minds/minds.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

Modules make_modules(const Services& services) {
  Modules modules;
  if (services.town.world.goals) modules.push_back(make_goals(services));
  const bool keeps_creatures =
      !services.town.district || services.town.district->id == kFirstDistrict;
  if (services.town.world.life && keeps_creatures) modules.push_back(make_life(services));
  if (services.town.world.minds) modules.push_back(make_minds(services));
  // Last, so that after a reload its holds and schedules stand over what the others have set up.
  modules.push_back(make_director(services));
  return modules;
}

}  // namespace townsfolk::sim
