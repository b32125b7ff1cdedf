#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Takes NPCs from their schedules by the world's `overrides`, and out of the town by `present`.
// Gives null for a world that has neither.
std::unique_ptr<Module> make_overrides(const Services& services);

}  // namespace townsfolk::sim
