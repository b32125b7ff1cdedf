#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace townsfolk::base {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Whole 2 MB pages, which hold nothing else.
void* allocate_huge_pages(std::size_t bytes);
void free_huge_pages(void* memory);

// All that are allocated in this process. None comes or goes while `lock` is held.
struct HugeArrays {
  std::unique_lock<std::mutex> lock;
  std::vector<std::span<std::byte>> arrays;
};
HugeArrays hold_huge_arrays();

// Asks the kernel to put large arrays on 2 MB pages. Agents are visited in order of place, which
// is random order in memory, and on small pages most visits would start with a TLB miss.
template <typename T>
struct HugePageAllocator {
  using value_type = T;

  static bool is_large(std::size_t count) { return count * sizeof(T) >= kHugePageBytes / 2; }

  T* allocate(std::size_t count) {
    return is_large(count) ? static_cast<T*>(allocate_huge_pages(count * sizeof(T)))
                           : std::allocator<T>().allocate(count);
  }
  void deallocate(T* memory, std::size_t count) {
    is_large(count) ? free_huge_pages(memory) : std::allocator<T>().deallocate(memory, count);
  }

  HugePageAllocator() = default;
  template <typename Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}
  bool operator==(const HugePageAllocator&) const = default;
};

template <typename T>
using HugeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace townsfolk::base
