#include "server/sim/module/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "server/world/trees/declarations.h"

namespace townsfolk::sim {
namespace {

std::vector<ModuleInfo>& module_table() {
  static std::vector<ModuleInfo> modules;
  return modules;
}

absl::Status declare_module(const ModuleInfo& module) {
  if (module.name.empty() || module.make == nullptr) {
    return absl::InvalidArgumentError("it needs a name and a factory; set `name` and `make`");
  }
  const bool is_built_in =
      std::ranges::count(behaviour::vocabulary(), module.name, &behaviour::WordInfo::module) > 0;
  if (is_built_in || std::ranges::count(module_table(), module.name, &ModuleInfo::name) > 0) {
    return absl::InvalidArgumentError("its name is taken; give it another");
  }
  absl::Status status = world::declare_words(module.name, module.words);
  for (const proto::PropertyInfo& property : module.properties) {
    status.Update(world::declare_property(property));
  }
  for (const proto::OrderRule& order : module.orders) {
    if (proto::register_order(order)) continue;
    status.Update(absl::InvalidArgumentError(
        fmt::format("the order's name '{}' is empty or taken; give it another", order.name)));
  }
  return status;
}

}  // namespace

bool register_module(ModuleInfo module) {
  world::declare_built_in_words();
  if (const absl::Status status = declare_module(module); !status.ok()) {
    fmt::print(stderr, "townsfolk: cannot register the module '{}': {}\n", module.name,
               std::string(status.message()));
    std::_Exit(EXIT_FAILURE);
  }
  std::vector<ModuleInfo>& table = module_table();
  const auto place = std::ranges::lower_bound(table, module.name, {}, &ModuleInfo::name);
  table.insert(place, std::move(module));
  return true;
}

std::span<const ModuleInfo> registered_modules() { return module_table(); }

}  // namespace townsfolk::sim
