#include "aoi/interest.h"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "tests/aoi/brute_force.h"

namespace townsfolk::aoi {
namespace {

using Events = std::vector<Event>;
using Ids = std::vector<std::uint32_t>;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kUnitM = 1.0F / 256;
constexpr Bounds kField = {-1000, -1000, 1000, 1000};

Event enter(std::uint32_t observer, std::uint32_t entity) {
  return {observer, entity, Change::kEnter};
}
Event leave(std::uint32_t observer, std::uint32_t entity) {
  return {observer, entity, Change::kLeave};
}

class InterestTest : public testing::Test {
 protected:
  void use_hysteresis(float metres) { interest = *Interest::create({kField, metres}); }
  void put(std::uint32_t entity, float x, float z) {
    ASSERT_EQ(interest.set_entity(entity, x, z), Refusal::kNone);
  }
  void watch(std::uint32_t observer, float x, float z, float range_m) {
    ASSERT_EQ(interest.set_observer(observer, x, z, range_m), Refusal::kNone);
  }
  Events step() {
    const std::span<const Event> events = interest.step();
    return {events.begin(), events.end()};
  }
  Events step_to(float x, float z) {
    put(0, x, z);
    return step();
  }

  Interest interest = *Interest::create({kField});
};

TEST_F(InterestTest, AnEmptyInstanceHasNothingToSay) {
  interest.remove_entity(7);
  interest.remove_observer(7);
  EXPECT_EQ(step(), Events{});
  EXPECT_EQ(interest.view(7), Ids{});
  EXPECT_FALSE(interest.has_entity(7));
  EXPECT_FALSE(interest.has_observer(7));
}

TEST_F(InterestTest, TheEdgeIsInside) {
  watch(0, 0, 0, 10);
  for (const auto [x, z] : {std::array{1.F, 0.F}, {-1.F, 0.F}, {0.F, 1.F}, {0.F, -1.F}}) {
    EXPECT_EQ(step_to(x * (10 + kUnitM), z * (10 + kUnitM)), Events{});
    EXPECT_EQ(step_to(x * 10, z * 10), Events{enter(0, 0)});
    EXPECT_EQ(step_to(x * 10, z * 10), Events{});
    EXPECT_EQ(step_to(x * (10 + kUnitM), z * (10 + kUnitM)), Events{leave(0, 0)});
  }
}

TEST_F(InterestTest, EqualCoordinatesEnterOnceAndLeaveOnce) {
  watch(0, -32, 32, 0);
  watch(1, -32, 32, 0);
  put(0, -32, 32);
  put(1, -32, 32);
  EXPECT_EQ(step(), (Events{enter(0, 0), enter(0, 1), enter(1, 0), enter(1, 1)}));
  EXPECT_EQ(step_to(-32 - kUnitM, 32), (Events{leave(0, 0), leave(1, 0)}));
  EXPECT_EQ(interest.view(1), Ids{1});
}

TEST_F(InterestTest, ADiagonalMoveThroughACornerEntersOnceAndLeavesOnce) {
  watch(0, 0, 0, 10);
  EXPECT_EQ(step_to(10.1F, 10.1F), Events{});
  EXPECT_EQ(step_to(9.9F, 9.9F), Events{enter(0, 0)});
  EXPECT_EQ(step_to(10.1F, 10.1F), Events{leave(0, 0)});
}

TEST_F(InterestTest, CuttingACornerBetweenStepsIsNoEvent) {
  watch(0, 0, 0, 10);
  EXPECT_EQ(step_to(9.8F, 10.1F), Events{});
  EXPECT_EQ(step_to(10.1F, 9.8F), Events{});
}

TEST_F(InterestTest, ANewRangeAndATeleportInOneStepGiveOnlyTheDifference) {
  put(0, 0, 0);
  put(1, 9, 0);
  put(2, 200, 0);
  watch(0, 0, 0, 10);
  step();
  watch(0, 105, 0, 100);
  EXPECT_EQ(step(), (Events{leave(0, 0), enter(0, 2)}));
  EXPECT_EQ(interest.view(0), (Ids{1, 2}));
}

TEST_F(InterestTest, AnIndexUsedAgainLeavesAndThenEnters) {
  watch(0, 0, 0, 10);
  step_to(1, 1);
  interest.remove_entity(0);
  EXPECT_EQ(step_to(1, 1), (Events{leave(0, 0), enter(0, 0)}));
  interest.remove_observer(0);
  watch(0, 0, 0, 10);
  EXPECT_EQ(step(), (Events{leave(0, 0), enter(0, 0)}));
  interest.remove_entity(0);
  EXPECT_EQ(step_to(500, 500), Events{leave(0, 0)});
  EXPECT_EQ(interest.view(0), Ids{});
}

TEST_F(InterestTest, WhatComesAndGoesBetweenStepsIsNeverSeen) {
  watch(0, 0, 0, 10);
  put(0, 1, 1);
  EXPECT_TRUE(interest.has_entity(0));
  interest.remove_entity(0);
  EXPECT_FALSE(interest.has_entity(0));
  EXPECT_EQ(step(), Events{});
}

TEST_F(InterestTest, AViewIsAsOfTheLastStep) {
  watch(0, 0, 0, 10);
  step_to(1, 1);
  interest.remove_entity(0);
  put(100'000, 2, 2);
  watch(0, 500, 500, 1);
  EXPECT_EQ(interest.view(0), Ids{0});
}

TEST_F(InterestTest, HysteresisDelaysOnlyTheLeave) {
  use_hysteresis(1);
  watch(0, 0, 0, 10);
  EXPECT_EQ(step_to(10.5, 0), Events{});
  EXPECT_EQ(step_to(10, 0), Events{enter(0, 0)});
  for (const float x : {10.1F, 9.9F, 10.5F, 11.F}) EXPECT_EQ(step_to(x, 0), Events{});
  EXPECT_EQ(interest.view(0), Ids{0});
  EXPECT_EQ(step_to(11 + kUnitM, 0), Events{leave(0, 0)});
  EXPECT_EQ(step_to(10.9F, 0), Events{});
}

TEST_F(InterestTest, AnIndexUsedAgainDoesNotInheritTheMargin) {
  use_hysteresis(1);
  watch(0, 0, 0, 10);
  step_to(10, 0);
  step_to(10.5, 0);
  interest.remove_entity(0);
  EXPECT_EQ(step_to(10.5, 0), Events{leave(0, 0)});
}

TEST_F(InterestTest, BadPositionsAreRefusedAndChangeNothing) {
  watch(0, 0, 0, 10);
  step_to(1, 1);
  for (const auto& [value, reason] : {std::pair{kNan, Refusal::kNotFinite},
                                      {kInfinity, Refusal::kNotFinite},
                                      {-kInfinity, Refusal::kNotFinite},
                                      {1e30F, Refusal::kOutOfBounds},
                                      {-1000.01F, Refusal::kOutOfBounds}}) {
    EXPECT_EQ(interest.set_entity(0, value, 0), reason);
    EXPECT_EQ(interest.set_entity(900, 0, value), reason);
    EXPECT_EQ(interest.set_observer(0, value, 0, 10), reason);
    EXPECT_EQ(interest.set_observer(900, 0, value, 10), reason);
  }
  EXPECT_EQ(step(), Events{});
  EXPECT_FALSE(interest.has_entity(900));
  EXPECT_EQ(step_to(1000, -1000), Events{leave(0, 0)});
}

TEST_F(InterestTest, BadRangesAndIndicesAreRefused) {
  for (const float range_m : {kNan, kInfinity, -1.F, kMaxRangeM + 1}) {
    EXPECT_EQ(interest.set_observer(0, 0, 0, range_m), Refusal::kBadRange);
  }
  EXPECT_EQ(interest.set_observer(kMaxObservers, 0, 0, 1), Refusal::kBadIndex);
  EXPECT_EQ(interest.set_entity(kMaxEntities, 0, 0), Refusal::kBadIndex);
  const std::vector<float> zeros(40);
  EXPECT_EQ(interest.set_entities(~0U - 3, zeros, zeros).count, 40U);
  EXPECT_EQ(interest.set_observers(kMaxObservers, zeros, zeros, zeros).first_reason,
            Refusal::kBadIndex);
  EXPECT_EQ(interest.set_entities(0, zeros, {}).first_reason, Refusal::kUnequalSpans);
  EXPECT_EQ(interest.set_observers(0, zeros, zeros, {}).first_reason, Refusal::kUnequalSpans);
  EXPECT_LT(interest.memory_bytes(), 100'000U);
  EXPECT_NE(describe(Refusal::kBadRange).find("4096 m"), std::string_view::npos);
}

TEST_F(InterestTest, BulkCallsSkipOnlyWhatTheyRefuse) {
  std::vector<float> x(100, 1);
  std::vector<float> z(100, 1);
  std::vector<float> range_m(100, 5);
  x[37] = kNan;
  z[38] = 1e9;
  range_m[70] = -1;
  const Refusals entities = interest.set_entities(10, x, z);
  EXPECT_EQ(entities.count, 2U);
  EXPECT_EQ(entities.first_index, 47U);
  EXPECT_EQ(entities.first_reason, Refusal::kNotFinite);
  EXPECT_EQ(interest.set_observers(0, x, z, range_m).count, 3U);
  EXPECT_FALSE(interest.has_observer(70));
  EXPECT_EQ(step().size(), 98U * 97U);
}

TEST_F(InterestTest, TheMemoryOfABurstIsGivenBack) {
  for (std::uint32_t entity = 0; entity < 2000; ++entity) put(entity, 0, 0);
  for (std::uint32_t observer = 0; observer < 100; ++observer) watch(observer, 0, 0, 10);
  EXPECT_EQ(interest.step().size(), 200'000U);
  const std::size_t peak_bytes = interest.memory_bytes();
  for (const float x : {0.1F, 0.2F, 0.3F}) step_to(x, 0);
  EXPECT_LT(interest.memory_bytes(), peak_bytes / 10);
}

TEST(InterestOptions, AreChecked) {
  for (const Options& options : {Options{{0, 0, -1, 10}},
                                 {{0, kNan, 10, 10}},
                                 {{0, 0, kMaxExtentM + 1, 10}},
                                 {{2e6, 0, 2e6, 10}},
                                 {kField, -1},
                                 {kField, kNan},
                                 {kField, kMaxHysteresisM + 1}}) {
    EXPECT_EQ(Interest::create(options).status().code(), absl::StatusCode::kInvalidArgument);
  }
  EXPECT_EQ(
      Interest::create({{0, 0, 10, 40'000}}).status().message(),
      "the bounds run from 0 to 40000 m along z: put the maximum 0 to 32768 m above the minimum");
}

}  // namespace
}  // namespace townsfolk::aoi
