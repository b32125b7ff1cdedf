#pragma once

#include <cstdint>

#include "tests/whole/machine.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::whole {

// Compares a replica with the simulation itself, and throws at a difference. Returns false if it
// cannot compare them, because the replica has no whole frame of the last tick.
bool inspect(const client::Client& client, const Machine& machine, std::uint64_t& compared);

}  // namespace townsfolk::whole
