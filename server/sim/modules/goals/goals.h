#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Lets NPCs plan their days towards goals. Gives null for a world with no goal rules.
std::unique_ptr<Module> make_goals(const Services& services);

}  // namespace townsfolk::sim
