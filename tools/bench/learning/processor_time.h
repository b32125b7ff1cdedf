#pragma once

#include <ctime>

namespace townsfolk::bench {

// Of the calling thread, so that other work on the machine takes nothing from a timed training.
inline double processor_s() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace townsfolk::bench
