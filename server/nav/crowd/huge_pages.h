#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace townsfolk::nav {

// Asks the kernel to put large arrays on 2 MB pages. Agents are visited in order of place, which
// is random order in memory, and on small pages most visits would start with a TLB miss.
template <typename T>
struct HugePageAllocator {
  using value_type = T;
  static constexpr std::size_t kPageBytes = std::size_t{2} << 20;

  static bool is_large(std::size_t count) { return count * sizeof(T) >= kPageBytes / 2; }
  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{is_large(count) ? kPageBytes : alignof(T)};
  }

  T* allocate(std::size_t count) {
    if (!is_large(count)) return static_cast<T*>(operator new(count * sizeof(T), alignment(count)));
    const std::size_t bytes = (count * sizeof(T) + kPageBytes - 1) / kPageBytes * kPageBytes;
    void* memory = operator new(bytes, alignment(count));
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice: a refusal costs speed alone.
#endif
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) { operator delete(memory, alignment(count)); }

  HugePageAllocator() = default;
  template <typename Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}
  bool operator==(const HugePageAllocator&) const = default;
};

template <typename T>
using HugeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace townsfolk::nav
