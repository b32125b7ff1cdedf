#pragma once

#include <memory>

#include "server/sim/faculty.h"

namespace townsfolk::sim {

// Carries out the orders of the game server and of players that need no other faculty. Every town
// has it.
std::unique_ptr<Faculty> make_director(const Core& core);

}  // namespace townsfolk::sim
