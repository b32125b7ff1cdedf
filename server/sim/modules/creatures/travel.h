#pragma once

#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// A traveller has reached a point of its link. It goes on to the next, or arrives, or emigrates.
void pass_point(Wildlife& wildlife, Slot slot);

}  // namespace townsfolk::sim::fauna
