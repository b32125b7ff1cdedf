#include "server/store/saves/tick_gate.h"

#include <gtest/gtest.h>

#include <future>

namespace townsfolk::store {
namespace {

using namespace std::chrono_literals;

TEST(TickGate, HoldsTheThreadUntilTheTickEnds) {
  TickGate gate(1h, 0ms);
  gate.pass();
  gate.close();
  auto passed = std::async(std::launch::async, [&] { gate.pass(); });
  EXPECT_EQ(passed.wait_for(30ms), std::future_status::timeout);
  gate.open();
  EXPECT_EQ(passed.wait_for(60s), std::future_status::ready);
}

TEST(TickGate, LetsTheThreadWorkWhenTicksLeaveNoGap) {
  TickGate gate(1h, 1h);
  gate.close();
  auto passed = std::async(std::launch::async, [&] {
    for (int step = 0; step < 100'000; ++step) gate.pass();
  });
  int ticks = 0;
  for (; ticks < 6000 && passed.wait_for(10ms) == std::future_status::timeout; ++ticks) {
    gate.open();
    gate.close();
  }
  EXPECT_LT(ticks, 6000);
  gate.open();
}

TEST(TickGate, LetsTheThreadWorkDuringATickThatDoesNotEnd) {
  TickGate gate(1ms, 0ms);
  gate.close();
  auto passed = std::async(std::launch::async, [&] { gate.pass(); });
  EXPECT_EQ(passed.wait_for(60s), std::future_status::ready);
  gate.open();
}

}  // namespace
}  // namespace townsfolk::store
