#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// For a world that has goal rules.
std::unique_ptr<Module> make_goals(const Services& services);

}  // namespace townsfolk::sim
