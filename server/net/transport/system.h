#pragma once

#include <cstdint>

namespace townsfolk::net {

// Microseconds on a steady clock, from this process's first call.
std::int64_t now_us();

// Raises this process's limit on open files as far as it may, and returns how many sockets that
// leaves room for beside its other files.
std::uint64_t raise_socket_limit();

}  // namespace townsfolk::net
