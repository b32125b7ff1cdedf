#include "server/store/snapshot/fork_buffer.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/huge_pages.h"

namespace townsfolk::store {
namespace {

TEST(ForkBuffer, GivesAChildEveryArrayAsItWasWhetherOrNotItFindsRoom) {
  base::HugeVector<int> with_room(300'000);
  ForkBuffer buffer;
  buffer.fit();
  base::HugeVector<int> without_room(300'000);

  for (int round = 1; round <= 3; ++round) {
    std::ranges::fill(with_room, round);
    std::ranges::fill(without_room, round);
    // The last round is a plain fork, which must find no madvise() flag left on the pages.
    const pid_t child = round < 3 ? buffer.fork() : fork();
    if (child == 0) {
      const auto kept =
          std::ranges::count(with_room, round) + std::ranges::count(without_room, round);
      _exit(kept == 600'000 ? 0 : 1);
    }
    ASSERT_GT(child, 0);
    std::ranges::fill(with_room, -1);
    std::ranges::fill(without_room, -1);
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0) << "round " << round;
  }
}

}  // namespace
}  // namespace townsfolk::store
