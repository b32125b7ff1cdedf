// Files that each release wrote, and that every later release must open. golden/README.md says how
// to add more.
#include <gmock/gmock.h>

#include <fstream>

#include "server/store/recording/replay.h"
#include "server/world/load.h"
#include "tests/store/kept_town.h"
#include "tests/store/town_dump.h"
#include "tests/support/files.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::store {
namespace {

constexpr std::string_view kGoldenRoot = "tests/store/golden";

Restored restore_folder(const std::filesystem::path& folder) {
  return restore(StateFolder(folder, false), {.simulation = {.threads = 1}});
}

std::string dump_of(const Restored& restored) {
  return dump_metadata(restored.metadata) + dump_town(*restored.town);
}

// Opens a copy of the file as a backup is opened: alone, in an empty folder.
Restored restore_save(const std::filesystem::path& save) {
  const test::ScratchFolder state;
  std::filesystem::copy(save, state.path() / "town.sqlite");
  return restore_folder(state.path());
}

Restored restore_copy_of_folder(const std::filesystem::path& folder) {
  const test::ScratchFolder state;
  std::filesystem::copy(folder, state.path());
  return restore_folder(state.path());
}

std::string dump_of_recording(const std::filesystem::path& recording) {
  Replay replay(recording, {.threads = 1});
  while (replay.advance()) {
  }
  // The replay has ended, and a dump changes no state.
  return dump_town(const_cast<sim::Simulation&>(replay.town()));
}

std::string dump_of_policy(const std::filesystem::path& golden) {
  const world::LoadResult loaded =
      world::load_world(golden / "world/world.yaml", {.policy = {.file = golden / "town.policy"}});
  return loaded.world ? dump_plans(*loaded.world) : loaded.diagnostics.text();
}

// The folders that script/write.ts has written.
class Golden : public testing::TestWithParam<const char*> {
 protected:
  std::string expected(const char* name) const { return test::read_file(golden / name); }

  std::filesystem::path golden = std::filesystem::path(kGoldenRoot) / GetParam();
};

INSTANTIATE_TEST_SUITE_P(Format, Golden, testing::Values("format-1.1-rich"));

TEST_P(Golden, TheDumpHoldsEveryKindOfState) {
  const std::string dump = expected("stopped.txt");
  for (const char* fact :
       {" held true", " count blocks 1", " count spawned_npcs 2", " schedule 'from the game'",
        " stranded=true", " goal_at_least.wealth 150", " nightfalls=2", " shows open=2",
        " activity='watch'", " activity='talk'", " memory long entity about='player 7",
        " memory long scene about='proclamation", " memory long rule", " emotion.fear ",
        " tree.title captain", " generation=1", " 'salute'", " receipts key="}) {
    EXPECT_THAT(dump, testing::HasSubstr(fact));
  }
  EXPECT_THAT(dump, testing::ContainsRegex(" memory long .* age=1[0-9]{5} "));
}

TEST_P(Golden, ASaveOpensWhole) {
  EXPECT_EQ(dump_of(restore_save(golden / "stopped.sqlite")), expected("stopped.txt"));
}

TEST_P(Golden, ASaveThatIsWrittenAgainIsStillWhole) {
  const test::ScratchFolder state;
  std::filesystem::copy(golden / "stopped.sqlite", state.path() / "town.sqlite");
  KeptTown("", {.state_folder = state.path()}).stop();
  EXPECT_EQ(dump_of(restore_folder(state.path())), expected("stopped.txt"));
}

TEST_P(Golden, TheTownGoesOnWithItsHoldsBlocksAndGivenSchedules) {
  const Restored restored = restore_save(golden / "stopped.sqlite");
  const auto facts_but_the_clock = [](const std::string& dump) {
    return ordered_facts(dump.substr(dump.find('\n')));
  };
  const std::string before = dump_town(*restored.town);
  for (int tick = 0; tick < 200; ++tick) restored.town->tick();
  const std::string after = dump_town(*restored.town);
  EXPECT_EQ(facts_but_the_clock(after), facts_but_the_clock(before));
  EXPECT_THAT(after, testing::ContainsRegex("5 walk place='pen' [^\n]* stranded=true"));

  const auto order = std::make_shared<v1::Order>();
  order->mutable_unblock_ground()->set_name("fence round the pen");
  EXPECT_EQ(restored.town->tick({proto::Order{.message = order}}).outcomes.at(0).detail, "");
}

// The journal since the last save has only orders to a paused town, so nobody has moved.
TEST_P(Golden, AKilledTownOpensWhole) {
  std::string dump = dump_of(restore_copy_of_folder(golden / "killed"));
  // The journal holds NPC 4, and release 0.1.0 recorded no decision for a hold.
  const std::string_view hold =
      "4 decision at=219348000 'stopped what it was doing: the game's hold'\n";
  ASSERT_THAT(dump, testing::HasSubstr(hold));
  dump.erase(dump.find(hold), hold.size());
  EXPECT_EQ(dump, expected("killed.txt"));
}

// A later release may move people differently, so the next two tests compare only what the orders
// decide.
TEST_P(Golden, AJournalWithTicksAndAReloadIsPlayed) {
  const test::ScratchFolder state;
  std::filesystem::copy(golden / "killed", state.path());
  std::filesystem::rename(state.path() / "previous.sqlite", state.path() / "town.sqlite");
  const Restored restored = restore_folder(state.path());
  EXPECT_GT(restored.town->current_tick(), restored.saved_tick + 200);
  EXPECT_EQ(ordered_facts(dump_of(restored)), ordered_facts(expected("killed.txt")));
}

TEST_P(Golden, ARecordingPlaysToItsEnd) {
  const std::string killed = expected("killed.txt");
  EXPECT_EQ(ordered_facts(dump_of_recording(golden / "recording")),
            ordered_facts(killed.substr(killed.find("town clock"))));
}

TEST_P(Golden, AWorldItsTreeAndItsPolicyGiveTheSamePlans) {
  EXPECT_THAT(expected("plans.txt"), testing::HasSubstr("step 'sweep'"));
  EXPECT_EQ(dump_of_policy(golden), expected("plans.txt"));
}

// This folder has a recording that begins with a new town, and a save with an avatar.
TEST(GoldenSmall, ASaveItsJournalAndARecordingOpen) {
  const std::filesystem::path golden = std::filesystem::path(kGoldenRoot) / "format-1.1";
  EXPECT_EQ(dump_of(restore_save(golden / "state/town.sqlite")),
            test::read_file(golden / "saved.txt"));
  EXPECT_EQ(ordered_facts(dump_of(restore_copy_of_folder(golden / "state"))),
            test::read_file(golden / "journal.txt"));
  EXPECT_EQ(ordered_facts(dump_of_recording(golden / "recording")),
            test::read_file(golden / "recording.txt"));
}

TEST(GoldenDumps, DISABLED_Write) {
  const std::filesystem::path golden = std::filesystem::path(kGoldenRoot) / "new";
  std::ofstream(golden / "stopped.txt") << dump_of(restore_save(golden / "stopped.sqlite"));
  std::ofstream(golden / "killed.txt") << dump_of(restore_copy_of_folder(golden / "killed"));
  std::ofstream(golden / "plans.txt") << dump_of_policy(golden);
}

}  // namespace
}  // namespace townsfolk::store
