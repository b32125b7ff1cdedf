#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Senses, motives, emotions, conversation and memory, for a world that has `minds`.
std::unique_ptr<Module> make_minds(const Services& services);

}  // namespace townsfolk::sim
