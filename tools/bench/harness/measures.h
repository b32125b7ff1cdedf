#pragma once

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <vector>

namespace townsfolk::bench {

// The CPU time of this process. Other work on the machine does not add to it.
inline double processor_ms() { return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// The heap memory in use, by the allocator's count.
inline double heap_in_use_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// Needs at least one value. Of an even number of values, it returns the upper middle one.
inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace townsfolk::bench
