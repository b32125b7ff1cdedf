#pragma once

#include "server/sim/simulation.h"
#include "server/sim/succession.h"

namespace townsfolk::sim {

// All but Turnover::undisturbed.
Turnover find_turnover(const Town& previous, const Town& town, const Succession& succession);

}  // namespace townsfolk::sim
