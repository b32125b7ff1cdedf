#pragma once

#include <span>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/doors.h"
#include "server/nav/crowd/neighbours.h"

namespace townsfolk::nav {

// Runs one stripe's steering cycle: each of its moving agents chooses a velocity.
void steer_stripe(Agents& agents, const Neighbours& neighbours, std::span<Door* const> doors);

}  // namespace townsfolk::nav
