#pragma once

#include <memory>

#include "server/sim/faculty.h"

namespace townsfolk::sim {

// For a world that has goal rules.
std::unique_ptr<Faculty> make_goals(const Core& core);

}  // namespace townsfolk::sim
