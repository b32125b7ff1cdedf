#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "base/aligned_allocator.h"

namespace townsfolk::base {

// Lists the HugeVectors that lie on huge pages, so that a save can copy them before it forks.
// The list covers the process and not one town: a fork makes every town's pages copy-on-write, and
// each town's next tick would pay for the page faults.
struct HugeArrayRegistry {
  static void add(std::span<std::byte> pages);
  static void remove(void* pages);
};

// The registry's arrays. None is freed while `lock` is held.
struct HugeArrays {
  std::unique_lock<std::mutex> lock;
  std::vector<std::span<std::byte>> arrays;
};
HugeArrays hold_huge_arrays();

// For a large array of simulation state that each tick writes.
template <typename T>
using HugeVector = std::vector<T, AlignedAllocator<T, HugeArrayRegistry>>;

}  // namespace townsfolk::base
