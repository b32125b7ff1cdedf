#include "base/random.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace townsfolk {
namespace {

TEST(Random, EachKeyChangesTheStream) {
  const std::set<std::uint64_t> draws = {Random(1, 2, 3, 4).bits(), Random(2, 1, 3, 4).bits(),
                                         Random(1, 3, 2, 4).bits(), Random(1, 2, 4, 3).bits(),
                                         Random(1, 2, 3, 4).bits()};
  EXPECT_EQ(draws.size(), 4U);
}

TEST(Random, NeighbouringSubjectsDrawEvenly) {
  std::array<int, 10> counts{};
  for (int npc = 0; npc < 100'000; ++npc) ++counts.at(Random(7, npc, purpose("test")).below(10));
  for (const int count : counts) EXPECT_NEAR(count, 10'000, 400);
}

}  // namespace
}  // namespace townsfolk
