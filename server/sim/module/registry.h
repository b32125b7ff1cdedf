#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cognition/behaviour/vocabulary.h"
#include "proto/order_rules.h"
#include "proto/properties.h"
#include "server/sim/module/module.h"

namespace townsfolk::sim {

// All that the program must know of a module before it loads a world.
struct ModuleInfo {
  // It must be a constant.
  std::string_view name;
  std::vector<behaviour::WordInfo> words;
  std::vector<proto::PropertyInfo> properties;
  // A client gives each of these as a ModuleOrder with the rule's name.
  std::vector<proto::OrderRule> orders;
  ModuleFactory make = nullptr;
};

// Adds a module to the program. Call it from the initialiser of a static variable. After a mistake,
// such as a name that is taken, it prints the cause and ends the program with status 1. It always
// gives true.
bool register_module(ModuleInfo module);

// In order of name, so that the order of linking changes no tick.
std::span<const ModuleInfo> registered_modules();

}  // namespace townsfolk::sim
