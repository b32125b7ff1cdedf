#pragma once

#include <cstdint>

#include "tools/bench/kills/commander.h"

namespace townsfolk::bench {

// Each has a connection of its own, as an idle one would be closed.
v1::Answer ask(std::uint16_t port, const v1::Request& request);
// Throws if it is refused.
v1::Answer demand(std::uint16_t port, const v1::Request& request);
// The same, but it asks again while a district is away. Only for what does no harm if done twice.
v1::Answer insist(std::uint16_t port, const v1::Request& request);

v1::Request pause_request(bool paused);
v1::Request speed_request(int speed);
v1::Request hold_request(std::uint32_t npc_id);

}  // namespace townsfolk::bench
