#pragma once

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Registers the order set_schedule. The agenda keeps and saves the schedules that it gives.
void add_schedule_order(const Services& services);

}  // namespace townsfolk::sim
