#include <gtest/gtest.h>

#include <cstdint>

#include "base/huge_pages.h"

namespace townsfolk::base {
namespace {

TEST(AlignedVector, StartsOnACacheLineOrAHugePage) {
  const AlignedVector<char> small(3);
  const AlignedVector<char> large(kHugePageBytes / 2);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(small.data()) % kCacheLineBytes, 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(large.data()) % kHugePageBytes, 0);
  EXPECT_TRUE(hold_huge_arrays().arrays.empty());
}

TEST(HugeVector, ALargeOneIsListedWithItsWholePagesUntilItIsFreed) {
  {
    const HugeVector<std::byte> small(3);
    const HugeVector<std::byte> large(kHugePageBytes + 1);
    const HugeArrays held = hold_huge_arrays();
    ASSERT_EQ(held.arrays.size(), 1);
    EXPECT_EQ(held.arrays[0].data(), large.data());
    EXPECT_EQ(held.arrays[0].size(), 2 * kHugePageBytes);
  }
  EXPECT_TRUE(hold_huge_arrays().arrays.empty());
}

}  // namespace
}  // namespace townsfolk::base
