#pragma once

#include "server/sim/module/order_handlers.h"
#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// Adds the handlers of change_food and set_creature_goal.
void add_orders(Ecosystem& ecosystem, OrderHandlers& orders);
// Makes the world file's changes of food whose time has come.
void make_timed_food_changes(Ecosystem& ecosystem);

}  // namespace townsfolk::sim::creatures
