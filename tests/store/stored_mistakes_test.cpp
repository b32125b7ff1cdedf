// Format 1 could store a world whose files are refused now. golden/README.md lists its mistakes.
#include <gtest/gtest.h>

#include "server/store/recording/replay.h"
#include "server/world/rules/world.h"
#include "tests/store/kept_town.h"
#include "tests/support/files.h"

namespace townsfolk::store {
namespace {

constexpr std::string_view kMistakesFolder = "tests/store/golden/format-1.1-mistakes";

void expect_the_world_as_stored(const world::World& world) {
  EXPECT_EQ(world.name, "Tis a town ");
  ASSERT_EQ(world.npc_count(), 10U);
  EXPECT_EQ(world.name_of(9), "Ada, the Elder");
  EXPECT_TRUE(world.program.find_text("Tis late - play: yawn "));
}

TEST(StoredMistakes, ASaveOpensAndIsSavedAgain) {
  const test::ScratchFolder state;
  std::filesystem::copy(std::filesystem::path(kMistakesFolder) / "town.sqlite", state.path());
  for (int start = 0; start < 2; ++start) {
    KeptTown kept("", {.state_folder = state.path()});
    expect_the_world_as_stored(kept.town().world());
    EXPECT_EQ(kept.town().current_tick(), 62);
    kept.stop();
  }
}

TEST(StoredMistakes, ARecordingPlaysToItsEnd) {
  Replay replay(std::filesystem::path(kMistakesFolder) / "recording", {.threads = 1});
  while (replay.advance()) {
  }
  expect_the_world_as_stored(*replay.world());
  EXPECT_EQ(replay.town().current_tick(), 62);
}

}  // namespace
}  // namespace townsfolk::store
