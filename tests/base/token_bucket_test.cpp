#include "base/token_bucket.h"

#include <gtest/gtest.h>

namespace townsfolk::base {
namespace {

TEST(TokenBucket, StartsFullAndKeepsFractionsOfARefill) {
  TokenBucket<20> bucket(3, 10, 100);
  int taken = 0;
  for (int tick = 100; tick <= 300; ++tick) taken += bucket.try_spend(1, tick) ? 1 : 0;
  EXPECT_EQ(taken, 10 + 30);
}

TEST(TokenBucket, AnOverdraftIsPaidBackFirst) {
  TokenBucket<20> bucket(20, 10, 0);
  bucket.spend(30, 0);
  EXPECT_EQ(bucket.left(0), -20);
  EXPECT_FALSE(bucket.try_spend(1, 20));
  EXPECT_EQ(bucket.left(25), 5);
  EXPECT_FALSE(bucket.is_full(29));
  EXPECT_TRUE(bucket.is_full(30));
}

TEST(TokenBucket, NeverHoldsMoreThanItsBurstAndIgnoresAnEarlierTime) {
  TokenBucket<1'000'000> bucket(1'000'000'000, 5, 50);
  bucket.spend(5, 50);
  EXPECT_EQ(bucket.left(40), 0);
  EXPECT_EQ(bucket.left(INT64_MAX), 5);
}

}  // namespace
}  // namespace townsfolk::base
