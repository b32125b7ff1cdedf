#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Gives NPCs senses, motives, emotions, conversation and memory. It gives null for a world that has
// no `minds`.
std::unique_ptr<Module> make_minds(const Services& services);

}  // namespace townsfolk::sim
