#pragma once

#include "server/sim/life/wildlife.h"

namespace townsfolk::sim::fauna {

// Takes over the food, the goals, and the creatures and eggs of each species that has kept its
// name. One whose count has risen gains that many more. Any other species starts afresh.
void inherit_wildlife(Wildlife& wildlife, const Wildlife& previous);

}  // namespace townsfolk::sim::fauna
