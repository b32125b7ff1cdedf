// tests/store/midnight/town.sqlite was written by the first release, which ran a row for Friday's
// 24:00 as Friday began. It was saved early on a Friday, so both NPCs were dancing at the inn.
#include <gmock/gmock.h>

#include "tests/store/kept_town.h"
#include "tests/support/files.h"

namespace townsfolk::store {
namespace {

TEST(Golden, ASaveWithRowsPastMidnightOpensAndKeepsThemOnTheRightDay) {
  const test::ScratchFolder state;
  std::filesystem::copy("tests/store/midnight/town.sqlite", state.path() / "town.sqlite");
  KeptTown kept("", {.state_folder = state.path()});
  EXPECT_EQ(kept.town().explain(0).status, "dance at inn");
  for (int tick = 0; tick < 200; ++tick) kept.tick();
  EXPECT_EQ(kept.town().explain(0).status, "idle at hut");
  EXPECT_EQ(kept.town().explain(1).status, "idle at hut");
  kept.tick({proto::SetClock{{2, 3600}}});
  EXPECT_EQ(kept.town().explain(0).status, "dance at inn");
  // This one also has a row for Saturday's 00:00, which `check` now refuses as a clash.
  EXPECT_EQ(kept.town().explain(1).status, "sleep at inn");
}

}  // namespace
}  // namespace townsfolk::store
