#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "server/store/snapshot/fork_timing.h"
#include "server/store/snapshot/forked_snapshot.h"

namespace townsfolk::store {
namespace {

TEST(GivingWay, AForkWaitsForAShortTickButOnlyForThree) {
  ForkTiming timing;
  EXPECT_FALSE(timing.allows(25'000, 0));
  EXPECT_TRUE(timing.allows(10'000, 0));
  EXPECT_TRUE(timing.allows(25'000, 1'000));
  for (int save = 0; save < 2; ++save) {
    for (int tick = 0; tick < 3; ++tick) EXPECT_FALSE(timing.allows(40'000, 15'000));
    EXPECT_TRUE(timing.allows(40'000, 15'000));
  }
}

TEST(GivingWay, OnlyTheCallingThreadStepsBack) {
  const int policy = sched_getscheduler(0);
  const int niceness = getpriority(PRIO_PROCESS, 0);
  std::thread([&] {
    lower_thread_priority();
    EXPECT_EQ(sched_getscheduler(0), SCHED_BATCH);
    EXPECT_EQ(getpriority(PRIO_PROCESS, 0), std::min(niceness + 10, 19));
  }).join();
  EXPECT_EQ(sched_getscheduler(0), policy);
  EXPECT_EQ(getpriority(PRIO_PROCESS, 0), niceness);
}

}  // namespace
}  // namespace townsfolk::store
