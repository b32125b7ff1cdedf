#pragma once

#include <cstdint>

namespace townsfolk::sim {

// A hash of the source code that a town's exact state depends on. The build generates the function.
std::uint64_t source_digest();

}  // namespace townsfolk::sim
