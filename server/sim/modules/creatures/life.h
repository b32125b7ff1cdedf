#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// The creatures of a world that has habitats. They are bodies of its own, and not on the roster.
std::unique_ptr<Module> make_life(const Services& services);

}  // namespace townsfolk::sim
