#include "aoi/coverage.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "base/random.h"

namespace townsfolk::aoi {
namespace {

constexpr Bounds kCounty = {-3000, -500, 3000, 500};

TEST(Coverage, HoldsTheSquareAndAtMostACellMore) {
  Coverage coverage = *Coverage::create(kCounty, 20);
  Random random(1, 0, purpose("coverage"));
  for (int round = 0; round < 200; ++round) {
    const float x = random.between(-3200, 3200);
    const float z = random.between(-500, 500);
    const float reach_m = random.between(0, round % 2 == 0 ? 60 : 2000);
    coverage.clear();
    coverage.mark(x, z, reach_m);
    for (int probe = 0; probe < 200; ++probe) {
      const float dx = random.between(-2, 2) * reach_m;
      const float dz = random.between(-2, 2) * std::min(reach_m, 300.F);
      const float beyond_m = std::max(std::abs(dx), std::abs(dz)) - reach_m;
      if (beyond_m > -0.01 && beyond_m < 20.01) continue;
      ASSERT_EQ(coverage.contains(x + dx, z + dz),
                beyond_m < 0 && kCounty.contains(x + dx, z + dz));
    }
  }
}

TEST(Coverage, GrowsOnlyWhenACellIsNewSinceTheLastRound) {
  Coverage coverage = *Coverage::create({0, 0, 320, 320});
  const auto grows = [&](float x, float reach_m) {
    coverage.clear();
    coverage.mark(x, 48, reach_m);
    return coverage.grew();
  };
  EXPECT_TRUE(grows(48, 20));
  EXPECT_FALSE(grows(50, 20));
  EXPECT_FALSE(grows(48, 5));
  EXPECT_TRUE(grows(48, 20));
  EXPECT_TRUE(grows(80, 20));
}

TEST(Coverage, IgnoresWhatIsNotOnTheGround) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float infinity = std::numeric_limits<float>::infinity();
  Coverage coverage = *Coverage::create(kCounty);
  coverage.mark(nan, 0, 10);
  coverage.mark(0, 0, nan);
  coverage.mark(0, 0, -1);
  coverage.mark(infinity, 0, infinity);
  coverage.mark(0, 600, 50);
  EXPECT_TRUE(coverage.empty());
  coverage.mark(0, 0, infinity);
  EXPECT_FALSE(coverage.empty());
  EXPECT_TRUE(coverage.contains(3000, 500));
  EXPECT_FALSE(coverage.contains(3001, 0));
  EXPECT_FALSE(coverage.contains(nan, 0));
}

TEST(Coverage, RefusesCellsThatItCannotUse) {
  EXPECT_FALSE(Coverage::create(kCounty, 0).ok());
  EXPECT_FALSE(Coverage::create(kCounty, std::numeric_limits<float>::quiet_NaN()).ok());
  EXPECT_FALSE(Coverage::create({0, 0, 30'000, 30'000}, 1).ok());
  EXPECT_FALSE(Coverage::create({0, 0, -1, 0}).ok());
}

}  // namespace
}  // namespace townsfolk::aoi
