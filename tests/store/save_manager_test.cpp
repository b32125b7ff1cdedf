#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "server/store/recording/replay.h"
#include "server/world/file/sources.h"
#include "tests/store/kept_town.h"
#include "tests/support/files.h"
#include "tools/bench/kills/small_town.h"

namespace townsfolk::store {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Saving : public testing::Test {
 protected:
  std::unique_ptr<KeptTown> start() const { return std::make_unique<KeptTown>(world, options); }

  // Returns why a start is refused. The refusal must leave every file unchanged.
  std::string refusal() const {
    const auto before = contents_of(state);
    try {
      start();
      return "it opened";
    } catch (const StoreError& error) {
      EXPECT_TRUE(contents_of(state) == before) << error.what();
      return error.what();
    }
  }

  fs::path last_journal() const {
    fs::path last;
    for (const auto& [name, bytes] : contents_of(state)) {
      if (name.starts_with("journal-")) last = state / name;
    }
    return last;
  }

  void edit_world(const char* from, const char* to) const {
    overwrite(world, absl::StrReplaceAll(test::read_file(world), {{from, to}}));
  }

  test::ScratchFolder folder;
  fs::path world = folder.write("world.yaml", bench::kSmallTown);
  fs::path state = folder.path() / "state";
  fs::path save = state / "town.sqlite";
  fs::path recording = folder.path() / "run.recording";
  Options options{.state_folder = state, .save_every_ticks = 40};
};

TEST_F(Saving, AKilledTownGoesOnAsOneThatWasNot) {
  KeptTown steady(world, {.state_folder = folder.path() / "steady"});
  auto kept = start();
  fs::remove(world);
  for (const int ticks : {0, 7, 33, 1, 95}) {
    for (KeptTown* town : {&steady, kept.get()}) {
      town->run(ticks);
      town->tick({proto::SetClock{{2, 30'000.0 + ticks}}, proto::SetDetail{}});
      ASSERT_TRUE(town->apply({spawn_visitor()}));
    }
    kept.reset();
    kept = start();
    ASSERT_EQ(kept->hash(), steady.hash()) << ticks;
    EXPECT_EQ(kept->warnings(), "");
  }
}

TEST_F(Saving, ReloadsAreKeptWithTheIdsThatTheyLeft) {
  auto kept = start();
  edit_world("count: 29", "count: 20");
  kept->reload(world);
  edit_world("count: 20", "count: 25");
  kept->reload(world);
  kept->run(5);
  const std::uint64_t hash = kept->hash();
  kept.reset();
  EXPECT_EQ(run_sql(save, "SELECT count(*), max(id) FROM npcs WHERE role = 'neighbour'", 2),
            "25|34\n");
  EXPECT_EQ(start()->hash(), hash);
  // From here, the last reload is in the journal.
  overwrite(save, test::read_file(state / "previous.sqlite"));
  EXPECT_EQ(start()->hash(), hash);
}

TEST_F(Saving, AJournalThatIsCutAnywhereGivesATownThatThereWas) {
  std::set<std::uint64_t> hashes;
  auto kept = start();
  for (int tick = 0; tick < 4; ++tick, kept->tick({spawn_visitor()})) hashes.insert(kept->hash());
  hashes.insert(kept->hash());
  kept.reset();
  const auto whole = contents_of(state);
  const std::string journal = last_journal().filename();
  std::set<std::uint64_t> found;
  for (std::size_t size = 0; size < whole.at(journal).size() + 29; size += 29) {
    fs::remove_all(state);
    for (const auto& [name, bytes] : whole) {
      folder.write(state / name, name == journal ? bytes.substr(0, size) : bytes);
    }
    kept = start();
    found.insert(kept->hash());
    ASSERT_TRUE(kept->tick({spawn_visitor()}));
    const std::uint64_t hash = kept->hash();
    kept.reset();
    ASSERT_EQ(start()->hash(), hash) << size;
  }
  EXPECT_EQ(found, hashes);
}

TEST_F(Saving, DamageWithinAJournalIsRefused) {
  start()->run(20);
  std::string bytes = test::read_file(last_journal());
  bytes[bytes.size() / 2] ^= 1;
  overwrite(last_journal(), bytes);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("journal-"), HasSubstr("fails its checksum")));
}

TEST_F(Saving, ADamagedSaveIsRefusedAndThePreviousOneLosesNothing) {
  auto kept = start();
  kept->run(130);
  const std::uint64_t hash = kept->hash();
  kept.reset();
  EXPECT_EQ(contents_of(state).size(), 5) << "the lock, two saves, and the journal since each";
  const std::string good = test::read_file(save);
  int refused = 0;
  // Most of a small file's pages are empty.
  std::vector<std::size_t> used;
  for (std::size_t at = 0; at < good.size(); ++at) {
    if (good[at] != 0) used.push_back(at);
  }
  for (std::size_t index = 0; index < used.size(); index += used.size() / 24) {
    const std::size_t at = used[index];
    std::string bytes = good;
    bytes[at] ^= 0x10;
    overwrite(save, bytes);
    if (const std::string why = refusal(); why == "it opened") {
      EXPECT_EQ(start()->hash(), hash) << "byte " << at << " was not in use";
    } else {
      EXPECT_THAT(why, AllOf(HasSubstr("town.sqlite is damaged"), HasSubstr("previous.sqlite")));
      ++refused;
    }
  }
  EXPECT_GT(refused, 10);
  for (const std::string& bytes : {std::string(), good.substr(0, good.size() / 2)}) {
    overwrite(save, bytes);
    EXPECT_THAT(refusal(), HasSubstr("town.sqlite is damaged"));
  }
  fs::remove(save);
  EXPECT_THAT(refusal(), HasSubstr("town.sqlite is missing"));
  fs::copy(state / "previous.sqlite", save);
  EXPECT_EQ(start()->hash(), hash);
}

TEST_F(Saving, AnEditedOrNewerSaveIsRefused) {
  start();
  run_sql(save, "UPDATE npc_rows SET name = 'Bo' WHERE id = 0");
  EXPECT_THAT(refusal(), HasSubstr("after an edit"));
  run_sql(save, "PRAGMA user_version = 99");
  EXPECT_THAT(refusal(), HasSubstr("is in format 99"));
}

TEST_F(Saving, AJournalOfAnotherTownOrTimeIsRefused) {
  KeptTown(world, {.state_folder = folder.path() / "other"}).stop();
  start();
  const std::string early = test::read_file(save);
  start()->run(130);
  overwrite(save, early);
  EXPECT_THAT(refusal(), HasSubstr("is missing"));
  overwrite(save, test::read_file(folder.path() / "other/town.sqlite"));
  EXPECT_THAT(refusal(), HasSubstr("another town's"));
}

TEST_F(Saving, AFolderHoldsOneServer) {
  const auto first = start();
  EXPECT_THAT(refusal(), HasSubstr("in use by another server"));
}

// NFS passes on to other hosts only the locks on a file's bytes, such as this one.
TEST_F(Saving, AFolderAndARecordingAreLockedInTheWayThatOtherHostsSee) {
  const auto is_locked = [](const fs::path& file) {
    struct flock query{};
    query.l_type = F_WRLCK;
    return fcntl(File(file, O_RDWR).descriptor(), F_GETLK, &query) == 0 && query.l_type != F_UNLCK;
  };
  options.record_file = recording;
  auto kept = start();
  EXPECT_TRUE(is_locked(state / "lock"));
  EXPECT_TRUE(is_locked(recording));
  kept.reset();
  const File other_host(state / "lock", O_RDWR);
  ASSERT_EQ(lockf(other_host.descriptor(), F_TLOCK, 0), 0);
  EXPECT_THAT([&] { start(); }, testing::ThrowsMessage<StoreError>(HasSubstr("in use by another")));
}

TEST_F(Saving, AWorldIsStoredAndReadBackWithNoChangeToItsText) {
  edit_world("name: Keepsake", "name: 'Keepsake,\u00a0the town'");
  start()->stop();
  EXPECT_EQ(start()->town().world().name, "Keepsake,\u00a0the town");
}

TEST_F(Saving, SqlReadsWhoEveryoneIs) {
  edit_world("name: 梅", R"(name: "梅'); DROP TABLE npcs; --")");
  edit_world("calls: 0", R"(calls: 16777217
  motto: "a \"b\" \\ c")");
  start()->stop();
  EXPECT_EQ(run_sql(save, "SELECT name, role, activity FROM npcs WHERE id = 0", 3),
            "梅'); DROP TABLE npcs; --|dancer|dance\n");
  EXPECT_EQ(run_sql(save, "SELECT creature, count(*) FROM npcs GROUP BY 1", 2), "0|30\n1|12\n");
  EXPECT_EQ(run_sql(save, "SELECT value FROM attributes WHERE npc = 3 AND name = 'calls'"),
            "16777217\n");
  EXPECT_EQ(run_sql(save, "SELECT count(*) FROM attributes WHERE name = 'openness'"), "30\n");
  EXPECT_EQ(run_sql(save, "SELECT value FROM attributes WHERE npc = 0 AND name = 'motto'"),
            "a \"b\" \\ c\n");
  EXPECT_EQ(run_sql(save,
                    "SELECT json_extract(attributes, '$.tree.calls'), "
                    "json_extract(attributes, '$.tree.motto') FROM npcs WHERE id = 3",
                    2),
            "16777217|a \"b\" \\ c\n");
  EXPECT_EQ(run_sql(save, "SELECT name, tick, day FROM town", 3), "Keepsake|1|1\n");
}

TEST_F(Saving, AfterAFailedWriteNothingIsKeptUntilTheNextSave) {
  auto kept = start();
  ASSERT_TRUE(kept->tick({spawn_visitor()}));
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit full{100, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &full);
  int kept_while_full = 0;
  for (int tick = 0; tick < 100; ++tick) kept_while_full += kept->tick() ? 1 : 0;
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(kept_while_full, 0);
  EXPECT_FALSE(kept->save_manager().takes_commands());
  EXPECT_THAT(kept->warnings(), HasSubstr("File too large"));
  EXPECT_FALSE(exists(state / "draft.sqlite"));

  kept->run(40);
  EXPECT_TRUE(kept->save_manager().takes_commands());
  ASSERT_TRUE(kept->tick({spawn_visitor()}));
  const std::uint64_t hash = kept->hash();
  kept.reset();
  EXPECT_EQ(start()->hash(), hash);
}

TEST_F(Saving, ReceiptsAndThePaceComeBackFromSaveAndJournal) {
  const proto::CallerKey player{5, proto::Role::kPlayer, 7, "p"};
  auto kept = start();
  kept->save_manager().add(Pace{true, 3});
  for (std::uint32_t id = 1; id <= 70; ++id, kept->tick()) {
    kept->save_manager().add(Answered{player, {id, id * 11, "done"}});
  }
  kept.reset();
  kept = start();
  const proto::Receipts receipts = kept->save_manager().metadata().receipts.by_caller().at(player);
  EXPECT_EQ(receipts.forgotten_through, 6);
  ASSERT_EQ(receipts.latest.size(), 64);
  EXPECT_EQ(receipts.latest.back().fingerprint, 770);
  EXPECT_EQ(kept->save_manager().metadata().pace, (Pace{true, 3}));
}

TEST_F(Saving, ARecordingReplaysFromANewTownAndFromARestoredOne) {
  options.record_file = recording;
  std::vector<std::uint64_t> hashes;
  for (const char* count : {"count: 29 # ", "count: 31 # "}) {
    const auto kept = start();
    kept->run(20);
    kept->apply({spawn_visitor()});
    edit_world("count: 29", count);
    kept->reload(world);
    kept->run(20);
    kept->stop();
    hashes.push_back(kept->hash());
  }
  fs::remove(world);
  for (int run = 0; run < 2; ++run) {
    Replay replay(recording.string() + (run == 0 ? ".1" : ""), {.threads = 2});
    EXPECT_EQ(replay.town().current_tick(), run == 0 ? 0 : 42);
    while (replay.advance()) ASSERT_EQ(replay.diverged_at(), std::nullopt);
    EXPECT_EQ(replay.town().state_hash(), hashes[run]);
    EXPECT_TRUE(replay.ended_cleanly());
  }
}

TEST_F(Saving, AReplayNamesTheFirstTickThatDiffers) {
  options.record_file = recording;
  start()->run(50);
  StateStream forged;
  LogReader honest(recording, kRecordingSignature);
  proto::Tick tick = 0;
  for (std::optional<Entry> entry; (entry = honest.next()); write_entry(*entry, forged)) {
    if (std::holds_alternative<Tick>(*entry) && ++tick == 35) *entry = Tick{};
  }
  LogWriter(folder.path() / "forged", kRecordingSignature).write_frame(forged.bytes());
  Replay replay(folder.path() / "forged", {});
  while (replay.advance()) {
  }
  EXPECT_EQ(replay.diverged_at(), 35);
  EXPECT_EQ(replay.town().current_tick(), 51);
  EXPECT_FALSE(replay.ended_cleanly());
}

TEST_F(Saving, ARecordingStaysWithinItsLimitInPartsThatEachReplayAlone) {
  EXPECT_EQ(Options().record_bytes_max, 1'000'000'000);
  options.record_file = recording;
  options.record_bytes_max = 100'000;
  const fs::path without_limit = recording.string() + ".1";
  fs::copy("tests/store/golden/format-1.1/recording", without_limit);
  const fs::path notes = folder.write("run.recording.2", "not a recording");
  for (const char* name : {"Keepsake", "Renamed"}) {
    const auto kept = start();
    for (int tick = 0; tick < 950; ++tick) kept->tick();
    edit_world(name, "Renamed");
    kept->reload(world);
    kept->run(50);
    kept->stop();
  }
  EXPECT_TRUE(fs::remove(without_limit));
  EXPECT_TRUE(fs::remove(notes));

  std::map<proto::Tick, proto::Tick> last_by_first;
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    if (!entry.path().filename().string().starts_with("run.recording")) continue;
    bytes += entry.file_size();
    Replay replay(entry.path(), {.threads = 1});
    const proto::Tick first = replay.town().current_tick();
    while (replay.advance()) {
    }
    EXPECT_EQ(replay.diverged_at(), std::nullopt) << entry.path();
    EXPECT_TRUE(replay.ended_cleanly());
    last_by_first[first] = replay.town().current_tick();
  }
  EXPECT_LE(bytes, options.record_bytes_max);
  ASSERT_GE(last_by_first.size(), 3);
  proto::Tick reached = last_by_first.begin()->first;
  EXPECT_GT(reached, 1'000);
  for (const auto& [first, last] : last_by_first) EXPECT_EQ(first, std::exchange(reached, last));
  EXPECT_EQ(reached, 2'003);
}

TEST_F(Saving, ARecordingReplacesNoOtherFile) {
  start();
  options.record_file = world;
  EXPECT_THROW(start(), StoreError);
  EXPECT_EQ(test::read_file(world), bench::kSmallTown);
  EXPECT_THROW(Replay(world, {}), StoreError);
}

TEST(StoredWorlds, TreesAndLevelsLoadWithNoFileOnTheDisk) {
  for (const std::string example : {"workshop", "village"}) {
    const test::ScratchFolder folder;
    const fs::path file = folder.path() / "a/world.yaml";
    fs::copy("examples/" + example, file.parent_path(), fs::copy_options::recursive);
    const auto original = load_or_throw(file);
    EXPECT_GT(original->sources->files.size(), 1);
    EXPECT_TRUE(world::are_current(*original->sources, "examples/" + example + "/world.yaml", {}));
    EXPECT_FALSE(world::are_current(*original->sources, file, {.seed = 1234}));
    overwrite(original->files.back(), "changed");
    EXPECT_FALSE(world::are_current(*original->sources, file, {}));
    fs::remove_all(file.parent_path());

    const world::LoadResult stored = world::load_world(*original->sources);
    ASSERT_TRUE(stored.world) << stored.diagnostics.text();
    sim::Simulation first(original);
    sim::Simulation second(stored.world);
    for (int tick = 0; tick < 100; ++tick)
      ASSERT_EQ(digest_of(first.tick()), digest_of(second.tick()));
    EXPECT_EQ(first.state_hash(), second.state_hash());
  }
}

}  // namespace
}  // namespace townsfolk::store
