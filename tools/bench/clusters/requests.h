#pragma once

#include <cstdint>

#include "tools/bench/kills/commander.h"

namespace townsfolk::bench {

// Each request opens its own connection, because the server would close an idle one.
v1::Answer ask(std::uint16_t port, const v1::Request& request);
// Like ask(), but it throws if the request is refused.
v1::Answer demand(std::uint16_t port, const v1::Request& request);
// Like demand(), but it asks again while a district is silent. Use it only for a request that is
// safe to repeat.
v1::Answer insist(std::uint16_t port, const v1::Request& request);

v1::Request pause_request(bool paused);
v1::Request speed_request(int speed);
v1::Request hold_request(std::uint32_t npc_id);

}  // namespace townsfolk::bench
