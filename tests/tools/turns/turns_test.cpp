#include "tools/bench/turns/turns.h"

#include <gtest/gtest.h>

#include <vector>

namespace townsfolk::bench {
namespace {

// A program whose turns cost these values, in order.
Turn costing(std::vector<double> values) {
  return
      [values = std::move(values), next = 0]() mutable { return Costs{{"ms", values.at(next++)}}; };
}

Comparison compare(const std::vector<double>& old_values, const std::vector<double>& new_values) {
  return compare_in_turns(std::ssize(old_values), costing(old_values), costing(new_values),
                          [](int) {})
      .at("ms");
}

TEST(Turns, EachRoundReversesTheOrder) {
  std::string order;
  const auto named = [&order](char name) {
    return [&order, name] {
      order += name;
      return Costs{};
    };
  };
  compare_in_turns(3, named('A'), named('B'), [&](int round) { order += std::to_string(round); });
  EXPECT_EQ(order, "1AB2BA3AB");
}

TEST(Turns, GivesMediansRatioAndSpread) {
  const Comparison result = compare({10, 20, 30, 40, 50}, {10, 22, 36, 52, 70});
  EXPECT_DOUBLE_EQ(result.old_median, 30);
  EXPECT_DOUBLE_EQ(result.new_median, 36);
  EXPECT_DOUBLE_EQ(result.ratio, 1.2);
  EXPECT_NEAR(result.spread, 0.2, 1e-9);
}

TEST(Turns, MoreThanFivePercentSlowerFails) {
  EXPECT_TRUE(compare({100}, {50}).passes());
  EXPECT_TRUE(compare({100}, {104.9}).passes());
  EXPECT_FALSE(compare({100}, {105.1}).passes());
}

TEST(Turns, OneDisturbedTurnChangesNoVerdict) {
  EXPECT_TRUE(compare({10, 10, 10, 10}, {10, 90, 10, 10}).passes());
  EXPECT_FALSE(compare({10, 90, 10, 10}, {11, 11, 11, 11}).passes());
}

TEST(Turns, ACostThatWasNotMeasuredIsAnError) {
  EXPECT_THROW(compare({10}, {0}), std::runtime_error);
  EXPECT_THROW(
      compare_in_turns(1, costing({10}), [] { return Costs{}; }, [](int) {}), std::runtime_error);
}

}  // namespace
}  // namespace townsfolk::bench
