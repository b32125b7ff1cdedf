#include "server/sim/modules/built_in.h"

#include "server/sim/module/registry.h"
#include "server/sim/modules/creatures/creatures_module.h"
#include "server/sim/modules/director/director.h"
#include "server/sim/modules/gates/gates.h"
#include "server/sim/modules/goals/goals.h"
#include "server/sim/modules/minds/minds.h"
#include "server/sim/modules/overrides/overrides_module.h"
#include "server/sim/modules/social/social.h"

namespace townsfolk::sim {

std::vector<std::unique_ptr<Module>> make_modules(const Services& services) {
  std::vector<std::unique_ptr<Module>> modules;
  // The director comes after the creatures, because it loads holds on them. The gates come
  // after the director, which helps the stranded.
  for (const ModuleFactory make : std::initializer_list<ModuleFactory>{
           make_goals,
           make_creatures,
           make_minds,
           make_director,
           make_gates,
           make_overrides,
           make_social,
       }) {
    if (std::unique_ptr<Module> module = make(services)) modules.push_back(std::move(module));
  }
  for (const ModuleInfo& added : registered_modules()) {
    if (std::unique_ptr<Module> module = added.make(services)) modules.push_back(std::move(module));
  }
  return modules;
}

}  // namespace townsfolk::sim
