#include <gtest/gtest.h>

#include "server/net/network.h"

namespace townsfolk::net {
namespace {

TEST(Network, EachPieceOfRepeatedWorkKeepsItsOwnPeriod) {
  Refusals refusals;
  Network network({}, refusals);
  int hourly_runs = 0;
  int quick_runs = 0;
  network.repeat(std::chrono::hours(1), [&] { ++hourly_runs; });
  network.repeat(std::chrono::milliseconds(1), [&] {
    if (++quick_runs == 5) network.shut_down();
  });
  network.run();
  EXPECT_GE(quick_runs, 5);
  EXPECT_EQ(hourly_runs, 0);
}

}  // namespace
}  // namespace townsfolk::net
