#include "server/sim/director/director.h"
#include "server/sim/faculty.h"
#include "server/sim/goals/make_goals.h"
#include "server/sim/life/life.h"
#include "server/sim/psyche/psyche.h"
#include "server/sim/town.h"

namespace townsfolk::sim {

Faculties make_faculties(const Core& core) {
  Faculties faculties;
  if (core.town.world.goals) faculties.push_back(make_goals(core));
  const bool keeps_creatures = !core.town.district || core.town.district->id == kFirstDistrict;
  if (core.town.world.life && keeps_creatures) faculties.push_back(make_life(core));
  if (core.town.world.minds) faculties.push_back(make_psyche(core));
  // Last, so that after a reload its holds and schedules stand over what the others have set up.
  faculties.push_back(make_director(core));
  return faculties;
}

}  // namespace townsfolk::sim
