#include "base/huge_pages.h"

#include <sys/mman.h>

#include <new>

namespace townsfolk::base {
namespace {

struct HugeLedger {
  std::mutex mutex;
  std::vector<std::span<std::byte>> arrays;
};

// Never destroyed, as a static town may outlive it.
HugeLedger& huge_ledger() {
  static auto* const ledger = new HugeLedger;
  return *ledger;
}

}  // namespace

void* allocate_huge_pages(std::size_t bytes) {
  const std::size_t whole_bytes = (bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
  void* memory = operator new(whole_bytes, std::align_val_t{kHugePageBytes});
  madvise(memory, whole_bytes, MADV_HUGEPAGE);  // Only advice: a refusal costs speed alone.
  const std::lock_guard lock(huge_ledger().mutex);
  huge_ledger().arrays.emplace_back(static_cast<std::byte*>(memory), whole_bytes);
  return memory;
}

void free_huge_pages(void* memory) {
  const std::lock_guard lock(huge_ledger().mutex);
  std::erase_if(huge_ledger().arrays,
                [memory](std::span<std::byte> array) { return array.data() == memory; });
  operator delete(memory, std::align_val_t{kHugePageBytes});
}

HugeArrays hold_huge_arrays() {
  return {std::unique_lock(huge_ledger().mutex), huge_ledger().arrays};
}

}  // namespace townsfolk::base
