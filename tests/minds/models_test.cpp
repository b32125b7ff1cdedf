// The worked values of perception, emotion and the normal cloud.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "aoi/interest.h"
#include "cognition/emotion/feelings.h"
#include "cognition/emotion/motives.h"
#include "cognition/perception/senses.h"
#include "cognition/variation/cloud.h"

namespace townsfolk {
namespace {

TEST(Senses, SightIsAPyramid) {
  const perception::Sight sight;
  EXPECT_TRUE(sight.sees({0, 0, 20}));
  EXPECT_FALSE(sight.sees({0, 0, 20.01F}));
  EXPECT_TRUE(sight.sees({5, 0, 3}));
  EXPECT_FALSE(sight.sees({6, 0, 3}));
  EXPECT_TRUE(sight.sees({-5, 0, 3}));
  EXPECT_FALSE(sight.sees({0, 0, -1}));
  // 35° up is 0.700, and 45° down is 1.
  EXPECT_TRUE(sight.sees({0, 6.9F, 10}));
  EXPECT_FALSE(sight.sees({0, 7.1F, 10}));
  EXPECT_TRUE(sight.sees({0, -9.9F, 10}));
  EXPECT_FALSE(sight.sees({0, -10.1F, 10}));
}

TEST(Senses, HearingIsAnEllipsoid) {
  const perception::Hearing hearing;
  EXPECT_TRUE(hearing.hears({0, 0, -1}));
  EXPECT_TRUE(hearing.hears({11, 0, 0}));
  EXPECT_FALSE(hearing.hears({0, 0, 9}));
  EXPECT_FALSE(hearing.hears({0, 4.1F, 0}));
  EXPECT_TRUE(hearing.hears({0, 0, 9}, 2));
  EXPECT_FALSE(hearing.hears({0, 0, 0}, 0));
}

TEST(Senses, TurnWithTheBody) {
  const perception::Offset offset = perception::in_own_frame(3, 1, 2, 1, 0);
  EXPECT_EQ(offset.ahead, 3);
  EXPECT_EQ(offset.right, 2);
  EXPECT_EQ(offset.up, 1);
}

TEST(Looks, FindWhatAnObserverThereWouldHaveInView) {
  aoi::Interest lists =
      aoi::Interest::create({.bounds = {0, 0, 150, 150}, .for_looks = true}).value();
  aoi::Interest observed = aoi::Interest::create({.bounds = {0, 0, 150, 150}}).value();
  Random random(1, 0, 0);
  const auto metres = [&] { return static_cast<float>(random.below(151)); };
  std::size_t found_in_all = 0;
  for (int step = 0; step < 100; ++step) {
    for (int change = 0; change < 50; ++change) {
      const std::uint32_t entity = random.below(400);
      const float x = metres();
      const float z = metres();
      for (aoi::Interest* each : {&lists, &observed}) {
        ASSERT_EQ(each->set_entity(entity, x, z), aoi::Refusal::kNone);
        if (change % 5 == 0) each->remove_entity(entity);
      }
    }
    const float x = metres();
    const float z = metres();
    const auto range_m = static_cast<float>(random.below(40));
    ASSERT_EQ(observed.set_observer(0, x, z, range_m), aoi::Refusal::kNone);
    observed.step();
    lists.step();
    aoi::Buffer<aoi::Node> found;
    lists.look(x, z, range_m, found);
    std::ranges::sort(found);
    ASSERT_EQ(std::vector<std::uint32_t>(found.begin(), found.end()), observed.view(0));
    found_in_all += found.size();
  }
  EXPECT_GT(found_in_all, 1000U);
}

TEST(Intensity, FallsFromTheNearDistanceToTheMotive) {
  EXPECT_FLOAT_EQ(emotion::intensity_at(12, 0.3F, 2, 10), 0.3F);
  EXPECT_FLOAT_EQ(emotion::intensity_at(9, 0.3F, 2, 10), 0.3F);
  EXPECT_FLOAT_EQ(emotion::intensity_at(6, 0.3F, 2, 10), 0.5F);
  EXPECT_FLOAT_EQ(emotion::intensity_at(2, 0.3F, 2, 10), 1);
}

TEST(Feelings, HalveAtTheirOwnRatesAndTheFaintestGivesWay) {
  emotion::Feelings feelings;
  const std::uint32_t start = UINT32_MAX - 50;
  EXPECT_TRUE(feelings.raise({3, 0.8F}, 100, start));
  EXPECT_TRUE(feelings.raise({5, 0.6F}, 400, start));
  EXPECT_FALSE(feelings.raise({3, 0.5F}, 100, start));
  EXPECT_FLOAT_EQ(feelings.intensity(3, start + 100), 0.4F);
  EXPECT_EQ(feelings.strongest(start).value().emotion, 3);
  EXPECT_EQ(feelings.strongest(start + 100).value().emotion, 5);
  for (emotion::Emotion other = 10; other < 15; ++other) feelings.raise({other, 0.7F}, 100, start);
  EXPECT_EQ(feelings.intensity(5, start), 0);
  EXPECT_GT(feelings.intensity(14, start), 0);
  feelings.drop_faded(start + 500);
  EXPECT_TRUE(feelings.empty());
}

TEST(Motives, RiseAndAreSatisfiedWithinTheirBounds) {
  const emotion::Drive drive{.least = 0.1F, .rise_per_h = 0.1F, .relief_per_h = 0.5F};
  EXPECT_FLOAT_EQ(drive.after(0.2F, 3, false), 0.5F);
  EXPECT_FLOAT_EQ(drive.after(0.2F, 30, false), 1);
  EXPECT_FLOAT_EQ(drive.after(0.9F, 1, true), 0.4F);
  EXPECT_FLOAT_EQ(drive.after(0.9F, 5, true), 0.1F);
}

TEST(Personality, VariesAboutItsRoleWithinBounds) {
  const emotion::Personality role{{0.9F, 0.5F, 0.5F, 0.5F, 0}};
  double sum = 0;
  std::set<float> distinct;
  for (int id = 0; id < 2000; ++id) {
    Random random(1, id, 0);
    const emotion::Personality own = role.varied(0.1F, random);
    for (const float trait : own.traits) ASSERT_TRUE(trait >= 0 && trait <= 1);
    sum += own.traits[1];
    distinct.insert(own.traits[0]);
  }
  EXPECT_NEAR(sum / 2000, 0.5, 0.01);
  EXPECT_GT(distinct.size(), 1900U);
}

struct CloudCase {
  variation::Cloud cloud;
  double deviation;
  double outside;
  double outside_within;
};

TEST(SlowClouds, HaveTheWorkedDeviationsAndTails) {
  constexpr int kDrops = 2'000'000;
  for (const auto& [cloud, deviation, outside, outside_within] :
       {CloudCase{{0, 10, 0.4F, -30, 30}, 10.008, 0.0028, 0.0002},
        CloudCase{{3, 0.3F, 0.4F, 2, 3.7F}, 0.5, 0.096, 0.001},
        CloudCase{{0, 3, 0.4F, -15, 15}, 3.027, 0, 0.00002}}) {
    Random random(7, 0, 0);
    double sum = 0;
    double squares = 0;
    double beyond = 0;
    for (int i = 0; i < kDrops; ++i) {
      const float value = cloud.draw_unbounded(random).value;
      sum += value - cloud.expected;
      squares += std::pow(value - cloud.expected, 2);
      beyond += value < cloud.least || value > cloud.most ? 1 : 0;
    }
    EXPECT_NEAR(sum / kDrops, 0, deviation * 0.003);
    EXPECT_NEAR(std::sqrt(squares / kDrops), deviation, deviation * 0.003);
    EXPECT_NEAR(beyond / kDrops, outside, outside_within);
  }
}

TEST(Clouds, DrawAgainInsteadOfPilingUpOnTheBounds) {
  const variation::Cloud cloud{3, 0.3F, 0.4F, 2, 3.7F};
  Random random(7, 0, 0);
  int at_the_edges = 0;
  for (int i = 0; i < 20'000; ++i) {
    const float value = cloud.draw(random).value;
    ASSERT_TRUE(value >= 2 && value <= 3.7F);
    at_the_edges += value < 2.01F || value > 3.69F ? 1 : 0;
  }
  EXPECT_LT(at_the_edges, 100);
}

TEST(Clouds, GiveEachDropItsCertainty) {
  const variation::Cloud sharp{3, 0.5F, 0};
  Random random(7, 0, 0);
  for (int i = 0; i < 100; ++i) {
    const variation::Drop drop = sharp.draw(random);
    EXPECT_NEAR(drop.certainty, std::exp(-std::pow(drop.value - 3, 2) / (2 * 0.25)), 1e-4);
  }
}

}  // namespace
}  // namespace townsfolk
