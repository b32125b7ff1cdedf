#pragma once

#include "server/host/instance/paced_simulation.h"

namespace townsfolk::host {

// Answers a request that needs the simulation: an explanation, a census, or a change of the pace or
// the calendar. Call it on the tick thread, between two rounds.
v1::Answer answer_request(const v1::Request& request, PacedSimulation& town);

}  // namespace townsfolk::host
