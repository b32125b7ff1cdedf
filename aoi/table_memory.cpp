#include "aoi/table_memory.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace townsfolk::aoi {

TableMemory::TableMemory(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t alignment = bytes >= kHugePage / 2 ? kHugePage : kCacheLine;
  bytes_ = (bytes + alignment - 1) / alignment * alignment;
  data_ = {::operator new(bytes_, std::align_val_t{alignment}), Free{alignment}};
#ifdef __linux__
  // Only advice: where it is refused, ordinary pages serve.
  if (alignment == kHugePage) madvise(data(), bytes_, MADV_HUGEPAGE);
#endif
}

}  // namespace townsfolk::aoi
