#include <gtest/gtest.h>

#include <cstdint>

#include "base/aligned_allocator.h"

namespace townsfolk::base {
namespace {

TEST(AlignedVector, StartsOnACacheLineOrAHugePage) {
  const AlignedVector<char> small(3);
  const AlignedVector<char> large(kHugePageBytes / 2);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(small.data()) % kCacheLineBytes, 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(large.data()) % kHugePageBytes, 0);
}

}  // namespace
}  // namespace townsfolk::base
