#pragma once

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// Adds the creatures' part of `explain`, the census, the metrics and the records.
void connect_reports(const Ecosystem& ecosystem, Hooks& hooks);

}  // namespace townsfolk::sim::creatures
