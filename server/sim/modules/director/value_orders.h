#pragma once

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Adds the orders that set and read attributes and town values, and the one that forces the
// weather. It also adds those values to `explain`.
void add_value_orders(const Services& services);

}  // namespace townsfolk::sim
