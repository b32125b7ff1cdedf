#pragma once

#include <ctime>

namespace townsfolk::bench {

// The CPU time of the calling thread, so that other work on the machine does not shorten a timed
// training.
inline double processor_s() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace townsfolk::bench
