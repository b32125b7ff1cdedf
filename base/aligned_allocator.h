#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

// This header needs no library, because the installed townsfolk::aoi uses it.
namespace townsfolk::base {

inline constexpr std::size_t kCacheLineBytes = 64;
inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Asks for huge pages under each whole one that the memory covers. If the kernel refuses, ordinary
// pages work too, only more slowly.
inline void advise_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef __linux__
  void* start = memory.data();
  std::size_t bytes = memory.size();
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) == nullptr) return;
  madvise(start, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
#endif
}

// Aligns an array to a cache line. An array of 1 MB or more gets whole huge pages of its own, so
// that a read at a random index does not miss the TLB as well as the cache.
template <typename T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <typename Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}
  bool operator==(const AlignedAllocator&) const = default;

  static std::size_t alignment(std::size_t count) {
    return count * sizeof(T) >= kHugePageBytes / 2 ? kHugePageBytes : kCacheLineBytes;
  }
  // The memory that an array of `count` items takes.
  static std::size_t allocated_bytes(std::size_t count) {
    return (count * sizeof(T) + alignment(count) - 1) & ~(alignment(count) - 1);
  }

  // It leaves room to round the size up.
  static std::size_t max_size() { return (PTRDIFF_MAX - kHugePageBytes) / sizeof(T); }

  T* allocate(std::size_t count) {
    const std::size_t bytes = allocated_bytes(count);
    void* memory = ::operator new(bytes, std::align_val_t{alignment(count)});
    if (alignment(count) == kHugePageBytes) {
      advise_huge_pages({static_cast<std::byte*>(memory), bytes});
    }
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) {
    ::operator delete(memory, std::align_val_t{alignment(count)});
  }
};

template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace townsfolk::base
