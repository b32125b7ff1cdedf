#include <gtest/gtest.h>

#include <cmath>

#include "cognition/life/controller.h"
#include "cognition/life/drives.h"

namespace townsfolk::life {
namespace {

constexpr double kFourPlaces = 5e-5;

TEST(LifeFormulas, Development) {
  EXPECT_NEAR(development(0.1, 1), 0.5132, kFourPlaces);
  EXPECT_NEAR(development(25, 100), 0.8634, kFourPlaces);
  EXPECT_NEAR(development(0.5, 1), 0.9836, kFourPlaces);
  EXPECT_NEAR(development(0.9, 1), 0.5132, kFourPlaces);
  EXPECT_EQ(development(0.01, 1), 0);
  EXPECT_EQ(development(1.5, 1), 0);
}

TEST(LifeFormulas, Maturity) {
  const auto mature = [](double age) { return development(age, 1) >= Growth().maturity; };
  EXPECT_FALSE(mature(0.1571 - 1e-4));
  EXPECT_TRUE(mature(0.1571 + 1e-4));
  EXPECT_TRUE(mature(0.8429 - 1e-4));
  EXPECT_FALSE(mature(0.8429 + 1e-4));
}

TEST(LifeFormulas, AppetiteAndMeals) {
  EXPECT_EQ(appetite(10, 5, 0.5, 20), 0);
  EXPECT_EQ(appetite(2, 5, 0.5, 20), 0);
  EXPECT_NEAR(appetite(50, 5, 0.5, 20), 0.6321, kFourPlaces);
  EXPECT_NEAR(appetite(200, 5, 0.5, 20), 0.9913, kFourPlaces);
  EXPECT_FLOAT_EQ(meal_size(4, 0.5F, 1), 2);
  EXPECT_FLOAT_EQ(meal_size(4, 0.5F, 1.5F), 4);
  EXPECT_EQ(meal_left(10, 24, 0.5, 20), 1);
  EXPECT_EQ(meal_left(10, 25, 0.5, 20), 0);
}

TEST(LifeFormulas, Libido) {
  EXPECT_NEAR(libido(100, 0.02, 0), 0.8647, kFourPlaces);
  EXPECT_NEAR(libido(100, 0.02, 0.5F), 0.6321, kFourPlaces);
  EXPECT_EQ(libido(100, 0.02, 1), 0);
}

TEST(LifeFormulas, Fear) {
  EXPECT_EQ(fear_of(800, 200), 0.25F);
  EXPECT_EQ(add_fears(fear_of(800, 200), fear_of(400, 200)), 0.75F);
  EXPECT_EQ(fear_of(150, 200), 1);
  EXPECT_EQ(add_fears(0.75F, 0.5F), 1);
}

TEST(LifeFormulas, BroodSize) {
  EXPECT_FLOAT_EQ(brood_size(0.3F, 20, brood_exponent(0.3F, 1)), 6);
  for (const float length : {0.3F, 2.0F}) {
    EXPECT_LT(brood_size(length, 20, brood_exponent(length, 0.5F)), 0.8 * 20 * length);
  }
}

TEST(LifeFormulas, MatingNeedsAllFourDrives) {
  EXPECT_TRUE(may_mate({0.7F, 0.49F, 0.5F, 0.19F}, {}, {}));
  EXPECT_FALSE(may_mate({0.69F, 0.49F, 0.5F, 0.19F}, {}, {}));
  EXPECT_FALSE(may_mate({0.7F, 0.5F, 0.5F, 0.19F}, {}, {}));
  EXPECT_FALSE(may_mate({0.7F, 0.49F, 0.49F, 0.19F}, {}, {}));
  EXPECT_FALSE(may_mate({0.7F, 0.49F, 0.5F, 0.2F}, {}, {}));
}

TEST(LifeFormulas, ChildrenTakeAfterTheirParentsWithVariation) {
  constexpr int kChildren = 4000;
  Random random(1, 2, 3);
  double sum = 0;
  double squares = 0;
  for (int child = 0; child < kChildren; ++child) {
    const double trait = inherit(12, 10, 0.05F, random);
    sum += trait;
    squares += trait * trait;
  }
  const double mean = sum / kChildren;
  EXPECT_NEAR(mean, 11.4, 0.03);
  EXPECT_NEAR(std::sqrt(squares / kChildren - mean * mean), 0.5, 0.03);
}

TEST(Controller, TheFourHabitatRules) {
  EXPECT_EQ(judge_habitat(0.9F, 0.05F, 0.25F, 0.6F), HabitatChoice::kPlenty);
  EXPECT_EQ(judge_habitat(0.4F, 0.4F, 0.25F, 0.6F), HabitatChoice::kBalance);
  EXPECT_EQ(judge_habitat(0.2F, 0, 0.25F, 0.6F), HabitatChoice::kShortOfFood);
  EXPECT_EQ(judge_habitat(0.9F, 0.7F, 0.25F, 0.6F), HabitatChoice::kThreatened);
}

TEST(Controller, ADriveThatHoversAtItsThresholdCausesOneChange) {
  Behaviour current = Behaviour::kSchool;
  int changes = 0;
  for (int second = 0; second < 20; ++second) {
    const Urges urges{.fear = second % 2 == 0 ? 0.51F : 0.3F, .appetite = 0.9F, .schools = true};
    const Behaviour next = arbitrate(urges, current, 10);
    changes += next != current ? 1 : 0;
    current = next;
  }
  EXPECT_EQ(changes, 1);
  EXPECT_EQ(arbitrate({.fear = 0.19F, .appetite = 0.9F}, current, 10), Behaviour::kFeed);
}

TEST(Controller, OnlyFlightBreaksACommitment) {
  EXPECT_EQ(arbitrate({.appetite = 0.9F}, Behaviour::kWander, 1), Behaviour::kWander);
  EXPECT_EQ(arbitrate({.appetite = 0.9F}, Behaviour::kWander, 3), Behaviour::kFeed);
  EXPECT_EQ(arbitrate({.fear = 0.5F}, Behaviour::kWander, 0), Behaviour::kFlee);
  EXPECT_EQ(arbitrate({.fear = 1, .under_way = true}, Behaviour::kMigrate, 9), Behaviour::kMigrate);
}

}  // namespace
}  // namespace townsfolk::life
