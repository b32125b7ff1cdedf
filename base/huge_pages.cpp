#include "base/huge_pages.h"

namespace townsfolk::base {
namespace {

struct HugeArrayList {
  std::mutex mutex;
  std::vector<std::span<std::byte>> arrays;
};

// The list is never destroyed, because a static town could outlive it.
HugeArrayList& huge_array_list() {
  static auto* const list = new HugeArrayList;
  return *list;
}

}  // namespace

void HugeArrayRegistry::add(std::span<std::byte> pages) {
  const std::lock_guard lock(huge_array_list().mutex);
  huge_array_list().arrays.push_back(pages);
}

void HugeArrayRegistry::remove(void* pages) {
  const std::lock_guard lock(huge_array_list().mutex);
  std::erase_if(huge_array_list().arrays,
                [pages](std::span<std::byte> array) { return array.data() == pages; });
}

HugeArrays hold_huge_arrays() {
  return {std::unique_lock(huge_array_list().mutex), huge_array_list().arrays};
}

}  // namespace townsfolk::base
