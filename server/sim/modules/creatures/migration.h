#pragma once

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// The creature has reached a point of its link. It goes on to the next, arrives, or emigrates.
void pass_point(Ecosystem& ecosystem, Slot slot);

}  // namespace townsfolk::sim::creatures
