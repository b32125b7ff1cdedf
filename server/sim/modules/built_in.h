#pragma once

#include <memory>
#include <vector>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Makes the modules that the world has a use for, in the order in which they run: the built-in
// ones, and then those from register_module().
std::vector<std::unique_ptr<Module>> make_modules(const Services& services);

}  // namespace townsfolk::sim
