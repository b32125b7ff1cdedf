#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Carries out the orders of the game server and of players that need no other module. Every town
// has it.
std::unique_ptr<Module> make_director(const Services& services);

}  // namespace townsfolk::sim
