#pragma once

#include <ctime>

namespace townsfolk::bench {

// The processor time of this process, to which other work on the machine adds nothing.
inline double processor_ms() { return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace townsfolk::bench
