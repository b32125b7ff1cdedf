// What each release wrote, which every later one must open. golden/README.md says how to add to it.
#include <gmock/gmock.h>

#include <algorithm>

#include "server/store/replay.h"
#include "tests/store/kept_town.h"
#include "tests/support/files.h"
#include "tools/bench/kills/small_town.h"

namespace townsfolk::store {
namespace {

constexpr proto::Tick kGoldenSavedTick = 401;
constexpr proto::Tick kGoldenLastTick = 441;

std::vector<std::filesystem::path> golden_folders() {
  std::vector<std::filesystem::path> folders;
  for (const auto& entry : std::filesystem::directory_iterator("tests/store/golden")) {
    if (entry.is_directory()) folders.push_back(entry.path());
  }
  EXPECT_FALSE(folders.empty());
  return folders;
}

std::string roll_of(const std::filesystem::path& save) {
  return run_sql(save, "SELECT id, name, role, home, x, z FROM npcs", 6) +
         run_sql(save, "SELECT * FROM attributes WHERE kind IN ('trait', 'goal', 'tree')", 4);
}

int visitors_in(const sim::Simulation& town) {
  int count = 0;
  town.visit_records([&](const sim::NpcRecord& npc) { count += npc.role == "visitor" ? 1 : 0; });
  return count;
}

TEST(Golden, SavesOpenWithEveryoneAsTheyWere) {
  for (const std::filesystem::path& golden : golden_folders()) {
    const test::ScratchFolder state;
    const std::filesystem::path save = state.path() / "town.sqlite";
    std::filesystem::copy(golden / "state/town.sqlite", save);
    const std::string roll = roll_of(save);
    EXPECT_THAT(roll, testing::StartsWith("0|梅|dancer|"));
    KeptTown kept("", {.state_folder = state.path()});
    const world::World& rules = kept.town().world();
    EXPECT_TRUE(rules.minds && rules.goals && rules.life);
    EXPECT_EQ(kept.town().current_tick(), kGoldenSavedTick);
    kept.stop();
    EXPECT_EQ(roll_of(save), roll);
    kept.run(100);
    EXPECT_EQ(visitors_in(kept.town()), (kGoldenSavedTick + 100) / 17);
  }
}

// A later release may move people otherwise, so these two ask only that every command is obeyed.
TEST(Golden, JournalsAreReplayed) {
  for (const std::filesystem::path& golden : golden_folders()) {
    const test::ScratchFolder state;
    std::filesystem::copy(golden / "state", state.path());
    KeptTown kept("", {.state_folder = state.path()});
    EXPECT_EQ(kept.town().current_tick(), kGoldenLastTick);
    EXPECT_EQ(visitors_in(kept.town()), kGoldenLastTick / 17 + 1);
    EXPECT_EQ(kept.keeper().papers().receipts.by_caller().begin()->second.latest.size(), 2);
  }
}

TEST(Golden, RecordingsPlayToTheirEnd) {
  for (const std::filesystem::path& golden : golden_folders()) {
    Replay replay(golden / "recording", {});
    while (replay.advance()) {
    }
    EXPECT_EQ(replay.town().current_tick(), kGoldenLastTick);
    EXPECT_EQ(visitors_in(replay.town()), kGoldenLastTick / 17 + 1);
    EXPECT_EQ(replay.town().world().name, "Reloaded");
  }
}

void write_golden_run(const std::filesystem::path& world, const Options& options) {
  const proto::CallerKey game{1, proto::Role::kDirector, proto::kNoAvatar, "game"};
  KeptTown kept(world, options);
  kept.run(kGoldenSavedTick - 1);
  kept.keeper().add(Answered{game, {1, 11, "first"}});
  kept.keeper().save_now(kept.town());
  kept.obey({spawn_visitor()});
  kept.keeper().add(Answered{game, {2, 22, "second"}});
  kept.keeper().add(Pace{false, 2});
  kept.run(kGoldenLastTick - kGoldenSavedTick - 2);
  kept.tick({proto::RemoveAvatar{1}, proto::SetClock{{2, 30'000}},
             proto::SetDetail{proto::SetDetail::Level::kNear}});
  if (options.record_file.empty()) {
    kept.tick();
    return;
  }
  std::string text = test::read_file(world);
  overwrite(world, text.replace(text.find("Keepsake"), 8, "Reloaded"));
  kept.reload(world);
  kept.stop();
}

TEST(Golden, DISABLED_WriteThisFormat) {
  const std::filesystem::path golden =
      "tests/store/golden/format-" + std::to_string(kFormat) + "." + std::to_string(kStateVersion);
  std::filesystem::remove_all(golden);
  const test::ScratchFolder folder;
  const auto world = folder.write(
      "world.yaml", std::string(bench::kSmallTown) + std::string(bench::kSmallTownPlanners));
  write_golden_run(world, {.state_folder = golden / "state"});
  write_golden_run(world,
                   {.state_folder = folder.path() / "state", .record_file = golden / "recording"});
  EXPECT_TRUE(std::filesystem::remove(golden / "state/previous.sqlite"));
  EXPECT_TRUE(std::filesystem::remove(golden / "state/journal-000000000002"));
}

}  // namespace
}  // namespace townsfolk::store
