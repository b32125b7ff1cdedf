#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "server/store/files/worker.h"

namespace townsfolk::store {
namespace {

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
