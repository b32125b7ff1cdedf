#pragma once

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Shuts and opens the world's gates, by their conditions and by the director's order.
std::unique_ptr<Module> make_gates(const Services& services);

}  // namespace townsfolk::sim
