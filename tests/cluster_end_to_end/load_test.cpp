// Small versions of the benchmark's crossings and fault drill.
#include "tests/cluster_end_to_end/border_town.h"
#include "tools/bench/clusters/crossings.h"
#include "tools/bench/clusters/drill.h"

namespace townsfolk::bench {
namespace {

constexpr BorderLoad kLightLoad{.lanes = {.count = 20, .runners_each = 15},
                                .speed = 4,
                                .spectators = 4,
                                .bots_per_gateway = 3,
                                .lease_s = kShortLeaseS};

void expect_recovery(const char* fault, const Recovery& recovery, int drops) {
  SCOPED_TRACE(fault);
  EXPECT_EQ(recovery.drops, drops);
  expect_each_once(recovery.census);
}

TEST(SlowClusterLoad, AThousandCrossingsShowNoMismatchAndLeaveEachNpcOnce) {
  const CrossingTally tally = run_crossings(kLightLoad, 1000, 2 * kClusterPatienceS);
  EXPECT_GE(tally.crossings, 1000);
  EXPECT_GT(tally.spectators.compared, 0);
  EXPECT_EQ(tally.spectators.mismatches, 0) << tally.spectators.examples;
  EXPECT_EQ(tally.spectators.vanishings, 0);
  EXPECT_EQ(tally.spectators.drops, 0);
  for (const std::map<std::string, double>& bots : tally.bots) {
    EXPECT_GT(bots.at("/compared"), 0);
    EXPECT_EQ(bots.at("/mismatches"), 0);
    EXPECT_EQ(bots.at("/dropped"), 0);
  }
  expect_each_once(tally.census);
}

TEST(SlowClusterLoad, ClientsAreWholeAgainAndEachNpcIsThereOnceAfterEveryFault) {
  Drill drill(kLightLoad);
  expect_recovery("a gateway is killed", drill.kill_gateway(), kLightLoad.spectators / 2);
  expect_recovery("a holder is killed", drill.kill_holder(), 0);
  expect_recovery("NATS is killed", drill.kill_nats(kShortLeaseS + 1), 0);
  expect_recovery("a holder is frozen", drill.freeze_holder(), 0);
  expect_recovery("it wakes", drill.wake_holder(), 0);
  const std::map<std::string, double> bots = drill.finish_bots();
  EXPECT_EQ(bots.at("/joined"), 2 * kLightLoad.bots_per_gateway);
  EXPECT_EQ(bots.at("/dropped"), 0);
}

}  // namespace
}  // namespace townsfolk::bench
