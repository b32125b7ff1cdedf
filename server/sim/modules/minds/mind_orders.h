#pragma once

#include "server/sim/module/order_handlers.h"
#include "server/sim/modules/minds/stimuli.h"

namespace townsfolk::sim {

// Handles the order `emit_stimulus`. It also lets NPCs appraise and remember a player's greeting,
// words or gift.
void add_mind_orders(OrderHandlers& orders, MindPool& pool, const Acquaintances& acquaintances,
                     Stimuli& stimuli);

}  // namespace townsfolk::sim
