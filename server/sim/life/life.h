#pragma once

#include <memory>

#include "server/sim/faculty.h"

namespace townsfolk::sim {

// The creatures of a world that has habitats. They are bodies of its own, and not on the roster.
std::unique_ptr<Faculty> make_life(const Core& core);

}  // namespace townsfolk::sim
