#pragma once

#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// Nothing for an order that is not about creatures.
std::optional<proto::Outcome> obey_order(Wildlife& wildlife, const v1::Order& order);

void change_food(Wildlife& wildlife, world::HabitatId habitat, const world::FoodChange& change);

}  // namespace townsfolk::sim::fauna
