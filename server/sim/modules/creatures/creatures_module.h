#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Gives null for a world with no species, and in every district but the first.
std::unique_ptr<Module> make_creatures(const Services& services);

}  // namespace townsfolk::sim
