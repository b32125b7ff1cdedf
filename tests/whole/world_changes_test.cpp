// What a server keeps when its world is changed, and what an undo brings back.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "server/store/recording/replay.h"
#include "server/store/saves/restore.h"
#include "tests/support/files.h"
#include "tests/whole/game_server.h"
#include "tests/whole/machine.h"

namespace townsfolk::whole {
namespace {

using TextEdits = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;
// By id: an NPC's role, name, home, attributes, personality, schedule and long-term memories.
using People = std::map<proto::NpcId, std::string>;

constexpr absl::string_view kGuards =
    "  - {role: guard, name: Guard, count: 20, home: house, schedule: watch}\n";
constexpr absl::string_view kVisitors =
    "  - {role: visitor, count: 0, home: house, schedule: watch}\n";
constexpr absl::string_view kFish =
    "species: [{name: carp, lives_in: water, count: 6, cap: 9, lifespan: 9d}]\n";
constexpr absl::string_view kPond = "habitats: [{name: pond, at: [40, 20], radius: 5, food: 20}]\n";
constexpr absl::string_view kKeep = R"(
clock: {start: "09:00"}
map: {size: [48, 40]}
director: {spawn_room: 8}
attributes: {gold: 0}
minds: {roles: {cook: {}, guard: {}}, stimuli: {omen: {loudness: 10}}, conversation: {chance: 0}}
places: [{tags: house, count: 4, radius: 1}, {name: yard, at: [20, 20], radius: 6}]
schedules:
  watch: [{at: "06:00", go: yard, do: idle}]
  rest: [{at: "06:00", go: home, do: idle}]
people:
  - {role: cook, name: Ada, schedule: watch}
)";

People people_of(const sim::Simulation& town) {
  People people;
  town.visit_records([&](const sim::NpcRecord& npc) {
    std::string& text = people[npc.id];
    text = fmt::format("{} '{}' {}", npc.role, npc.name, npc.home);
    for (const auto& [kind, name, value] : npc.attributes) {
      if (kind != "tree" && (kind != "trait" || npc.creature)) continue;
      text += fmt::format(" {}={}", name, std::get<double>(value));
    }
    if (npc.creature) return;
    text += " schedule=" + town.explain(npc.id).schedule;
    v1::Explanation explanation;
    town.explain_modules(npc.id, explanation);
    for (const auto& memory : explanation.mind().memories()) {
      if (memory.stage() == "long" && memory.kind() == "scene") text += " saw " + memory.about();
    }
  });
  return people;
}

class WorldChanges : public testing::Test {
 protected:
  // A town in which everyone has gold and a memory, and some were spawned, removed or rescheduled.
  void begin() {
    write({});
    machine.start();
    v1::Order order;
    for (const char* like : {"visitor", "visitor", "visitor", "guard"}) {
      order.mutable_spawn_npc()->set_like(like);
      give(order);
    }
    for (const auto& [id, text] : people()) {
      if (text.starts_with("carp")) continue;
      order.mutable_set_attributes()->set_npc_id(id);
      order.mutable_set_attributes()->clear_attributes();
      v1::AttributeValue& gold = *order.mutable_set_attributes()->add_attributes();
      gold.set_name("gold");
      gold.set_number(1 + id % 1000);
      give(order);
    }
    remove(15);
    order.mutable_set_schedule()->set_npc_id(16);
    order.mutable_set_schedule()->set_name("rest");
    give(order);
    order.mutable_emit_stimulus()->set_name("omen");
    order.mutable_emit_stimulus()->set_place("yard");
    give(order);
    run(400);
    original = people();
    ASSERT_THAT(original.at(16), testing::ContainsRegex("gold=17 .* schedule=rest saw omen"));
  }

  void write(TextEdits edits) const {
    folder.write("world.yaml",
                 absl::StrReplaceAll(absl::StrCat(kKeep, kGuards, kVisitors, kPond, kFish), edits));
  }
  void run(int rounds) {
    for (; rounds > 0; --rounds) {
      game.write(false);
      machine.look_for_reload();
      machine.tick();
      machine.serve(false, dice);
      game.read(false);
    }
  }
  const v1::Answer& ask(const v1::Request& request) {
    game.ask(request);
    for (int round = 0; round < 100 && !game.is_answered(); ++round) run(1);
    return game.last_answer();
  }
  void give(const v1::Order& order) {
    v1::Request request;
    *request.mutable_order() = order;
    if (order.has_spawn_npc()) {
      request.mutable_order()->mutable_spawn_npc()->set_name(fmt::format("S{}", ++spawns));
      game.give(request.order());
      while (!game.is_answered()) run(1);
    } else {
      ask(request);
    }
    EXPECT_EQ(game.last_answer().refusal().detail(), "");
  }
  void remove(proto::NpcId id) {
    v1::Order order;
    order.mutable_remove_npc()->set_npc_id(id);
    give(order);
  }
  // Returns why the reload was refused, if it was.
  std::string try_to_reload(TextEdits edits) {
    write(edits);
    v1::Request request;
    request.mutable_reload();
    return ask(request).refusal().detail();
  }
  void reload(TextEdits edits) { EXPECT_EQ(try_to_reload(edits), ""); }
  void kill_and_start(TextEdits edits) {
    machine.kill();
    write(edits);
    machine.start();
    run(5);
  }

  People people() const { return people_of(machine.town()); }
  std::vector<std::string> copies() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(machine.state_folder())) {
      const std::string name = entry.path().filename();
      if (name.starts_with("before-change")) names.push_back(name);
    }
    return names;
  }
  // Opens a copy as the manual says: alone in an empty folder, as town.sqlite.
  People people_in_copy(const std::string& name) const {
    const test::ScratchFolder empty;
    std::filesystem::copy(machine.state_folder() / name, empty.path() / "town.sqlite");
    return people_of(*store::restore(store::StateFolder(empty.path(), false), {}).town);
  }

  test::ScratchFolder folder;
  Dice dice{0, 0};
  // No save falls due, so all that the town goes through is only in the journal.
  Machine machine{folder.path(), 100'000};
  GameServer game{machine, Dice(0, 1)};
  int spawns = 0;
  People original;
};

TEST_F(WorldChanges, AReloadFirstKeepsACompleteCopy) {
  begin();
  reload({{"count: 20", "count: 2"}});
  EXPECT_EQ(people().size(), original.size() - 17);
  EXPECT_EQ(people_in_copy("before-change.sqlite"), original);
}

TEST_F(WorldChanges, AReloadOfUnchangedFilesDoesNotBuildTheTownAgain) {
  begin();
  const sim::Simulation* town = &machine.town();
  const std::uint64_t tree_ticks = town->counters().tree_ticks;
  reload({});
  EXPECT_EQ(&machine.town(), town);
  EXPECT_GE(machine.town().counters().tree_ticks, tree_ticks);
  EXPECT_EQ(people(), original);
  reload({{"count: 20", "count: 21"}});
  EXPECT_NE(&machine.town(), town);
}

TEST_F(WorldChanges, AReloadOfUnchangedFilesReplaysAsItRan) {
  begin();
  reload({});
  run(100);
  machine.stop();
  store::Replay replay(machine.recording(), {.threads = 1});
  while (replay.advance()) {
  }
  EXPECT_EQ(replay.diverged_at(), std::nullopt);
}

TEST_F(WorldChanges, AJumpOfTheClockEndsInAPauseToo) {
  write({{"count: 20", "count: 40000"}, {"[48, 40]", "[900, 900]"}, {"radius: 6", "radius: 400"}});
  machine.start();
  v1::Request request;
  request.mutable_set_pace()->set_paused(true);
  ask(request);
  request.mutable_set_clock()->set_time_of_day("23:00");
  ask(request);
  const proto::Tick tick = machine.town().current_tick();
  run(3);
  EXPECT_FALSE(machine.town().is_jumping());
  EXPECT_EQ(machine.town().current_tick(), tick);
}

TEST_F(WorldChanges, AChangedStartKeepsACopyWithTheJournalAndTheNextLeavesIt) {
  begin();
  kill_and_start({{"count: 20", "count: 2"}});
  EXPECT_EQ(people_in_copy("before-change.sqlite"), original);
  const People fewer = people();
  kill_and_start({{"count: 20", "count: 1"}});
  EXPECT_EQ(people_in_copy("before-change.sqlite"), fewer);
  EXPECT_EQ(people_in_copy("before-change-1.sqlite"), original);
}

TEST_F(WorldChanges, AReloadOfTheSameFilesKeepsNoCopy) {
  begin();
  reload({});
  EXPECT_THAT(copies(), testing::IsEmpty());
}

TEST_F(WorldChanges, AnUndoBringsBackWhateverWasDropped) {
  begin();
  const std::initializer_list<TextEdits> mistakes = {
      {{"count: 20", "count: 2"}},
      {{kGuards, ""}, {", guard: {}", ""}},
      {{kVisitors, ""}},
      {{"role: visitor", "role: visiter"}},
      {{"name: Ada", "name: Adam"}},
      {{"spawn_room: 8", "spawn_room: 1"}},
      {{"gold: 0", "glod: 0"}},
      {{", guard: {}", ""}},
      {{"guard: {}", "guard: {faculties: [senses]}"}},
      {{"count: 6, cap: 9", "count: 2, cap: 2"}},
      {{"name: carp", "name: crap"}},
      {{kPond, ""}, {kFish, ""}}};
  for (const TextEdits& mistake : mistakes) {
    SCOPED_TRACE(std::string(mistake.begin()->first));
    reload(mistake);
    run(10);
    EXPECT_NE(people(), original);
    reload({});
    run(10);
    ASSERT_EQ(people(), original);
  }
  const std::uint64_t hash = machine.town().state_hash();
  machine.stop();
  store::Replay replay(machine.recording(), {.threads = 1});
  while (replay.advance()) {
  }
  EXPECT_EQ(replay.diverged_at(), std::nullopt);
  EXPECT_EQ(replay.town().state_hash(), hash);
}

TEST_F(WorldChanges, AnUndoWorksAcrossKillsAndOverSeveralSteps) {
  begin();
  kill_and_start({{"count: 20", "count: 9"}});
  reload({{kGuards, ""}, {", guard: {}", ""}, {"gold: 0", "glod: 0"}});
  kill_and_start({{"count: 20", "count: 12"}});
  EXPECT_EQ(people().at(12), original.at(12));
  reload({});
  EXPECT_EQ(people(), original);

  // The journal holds what the undo took from the copies.
  const std::uint64_t hash = machine.town().state_hash();
  machine.kill();
  for (const std::string& name : copies()) std::filesystem::remove(machine.state_folder() / name);
  const store::StateFolder state(machine.state_folder(), false);
  std::filesystem::rename(state.previous_save(), state.save());
  const store::Restored restored = store::restore(state, {.simulation = {.threads = 1}});
  EXPECT_EQ(people_of(*restored.town), original);
  EXPECT_EQ(restored.town->state_hash(), hash);
}

TEST_F(WorldChanges, AnUndoGivesNoEntryTheNpcsOfOneThatWasAddedMeanwhile) {
  begin();
  constexpr absl::string_view kOld = "  - {role: idler, count: 3, schedule: watch}\n";
  const auto with = [](absl::string_view entries) { return absl::StrCat(entries, kGuards); };
  reload({{kGuards, with(kOld)}});
  original = people();

  reload({});
  reload({{kGuards, with("  - {role: idler, count: 2, home: house, schedule: rest}\n")}});
  reload({{kGuards, with(kOld)}});
  EXPECT_EQ(people(), original);

  // The entry is edited, and then one is added that is more like its old text.
  constexpr absl::string_view kEdited =
      "  - {role: idler, count: 3, home: house, schedule: rest}\n";
  constexpr absl::string_view kAdded = "  - {role: idler, count: 3, speed: 2, schedule: watch}\n";
  reload({{kGuards, with(kEdited)}});
  reload({{kGuards, with(absl::StrCat(kEdited, kAdded))}});
  kill_and_start({{kGuards, with(kOld)}});
  EXPECT_EQ(people(), original);
}

TEST_F(WorldChanges, AnEntryThatIsEditedToTheTextOfADeletedOneKeepsItsNpcs) {
  begin();
  constexpr absl::string_view kWatching = "  - {role: idler, count: 3, schedule: watch}\n";
  constexpr absl::string_view kRunning = "  - {role: idler, count: 3, speed: 3, schedule: watch}\n";
  reload({{kGuards, absl::StrCat(kGuards, kWatching, kRunning)}});
  reload({{kGuards, absl::StrCat(kGuards, kRunning)}});
  const People runners = people();
  reload({{kGuards, absl::StrCat(kGuards, kWatching)}});
  EXPECT_EQ(people(), runners);
}

TEST_F(WorldChanges, AnUndoGivesTheNpcsOfTheFileTheirHomesBack) {
  const auto people_of_the_file = [this] {
    People all = people();
    all.erase(all.lower_bound(proto::kFirstSpawnedId), all.end());
    return all;
  };
  for (const bool has_folder : {true, false}) {
    if (!has_folder) {
      machine.kill();
      machine.options().town.storage.state_folder.clear();
    }
    write({});
    machine.start();
    // Their homes are now not those that a new town would deal out.
    const std::pair<absl::string_view, absl::string_view> five = {"count: 4,", "count: 5,"};
    reload({five});
    const People before = people_of_the_file();

    reload({{"count: 4,", "count: 2,"}});
    for (int edit = 0; edit < 5; ++edit) {
      reload({{"count: 4,", "count: 1,"}, {"clock:", fmt::format("name: Edit {}\nclock:", edit)}});
    }
    reload({five});
    EXPECT_EQ(people_of_the_file(), before);

    reload({five, {"count: 20, home: house", "count: 20, home: yard"}});
    reload({five});
    EXPECT_EQ(people_of_the_file(), before);

    if (has_folder) kill_and_start({five});
    EXPECT_EQ(people_of_the_file(), before);
  }
}

TEST_F(WorldChanges, AnUndoBringsBackTheAttributesOfCreatures) {
  // Only a creature's tree shows its attributes.
  const auto reload_with = [this](const std::string& attribute) {
    reload({{"gold: 0}", fmt::format("{0}: 0}}\ntemplates: {{show: {{loop: [{{if: ${0} == 77, "
                                     "then: {{wait: 1h}}}}, {{wait: 1s}}]}}}}",
                                     attribute)},
            {"lifespan: 9d", "lifespan: 9d, templates: {school: show, feed: show, court: show}"}});
    run(100);
  };
  const proto::NpcId carp = proto::kFirstSpawnedId;
  const auto running_tree = [&] {
    v1::Explanation explanation;
    machine.town().explain_modules(carp, explanation);
    std::string path;
    for (const auto& node : explanation.running_path())
      absl::StrAppend(&path, node.node_id(), node.label(), " ");
    return path;
  };
  begin();
  v1::Order order;
  order.mutable_set_attributes()->set_npc_id(carp);
  v1::AttributeValue& gold = *order.mutable_set_attributes()->add_attributes();
  gold.set_name("gold");
  gold.set_number(77);
  give(order);
  reload_with("gold");
  const std::string when_rich = running_tree();
  reload_with("glod");
  EXPECT_NE(running_tree(), when_rich);
  reload_with("gold");
  EXPECT_EQ(running_tree(), when_rich);
}

TEST_F(WorldChanges, TheLogNamesTheSpeciesWhoseCreaturesAreDropped) {
  begin();
  reload({{"count: 6, cap: 9", "count: 2, cap: 2"}});
  EXPECT_THAT(machine.town().reload_report().lines,
              testing::ElementsAre("dropped any creatures of the species carp beyond the first 2"));
  reload({{"name: carp", "name: crap"}});
  EXPECT_THAT(machine.town().reload_report().lines,
              testing::ElementsAre("dropped the creatures of the species carp"));
}

TEST_F(WorldChanges, AnUndoWorksWithNoStateFolder) {
  machine.options().town.storage.state_folder.clear();
  begin();
  reload({{"count: 20", "count: 2"}, {kVisitors, ""}});
  reload({});
  EXPECT_EQ(people(), original);
}

TEST_F(WorldChanges, ThoseWhoComeBackDaysLaterAreWhereTheyWereAndTakeUpTheirDay) {
  begin();
  const glm::vec3 position = machine.town().explain(10).position;
  reload({{"count: 20", "count: 2"}});
  v1::Request request;
  request.mutable_set_clock()->set_time_of_day("12:00");
  request.mutable_set_clock()->set_day(5000);
  ask(request);
  reload({});
  EXPECT_EQ(people().at(10), original.at(10));
  EXPECT_LT(glm::distance(machine.town().explain(10).position, position), 0.5F);
  run(40);
  EXPECT_EQ(machine.town().explain(10).status, "idle at yard");
}

TEST_F(WorldChanges, ACreatureThatWasHeldComesBackFree) {
  begin();
  const proto::NpcId carp = proto::kFirstSpawnedId;
  v1::Order order;
  order.mutable_hold_npc()->set_npc_id(carp);
  order.mutable_hold_npc()->set_lease_s(600);
  give(order);
  reload({{kFish, ""}});
  reload({});
  order.mutable_find_npcs()->add_npc_ids(carp);
  give(order);
  ASSERT_EQ(game.last_answer().done().npcs_size(), 1);
  EXPECT_EQ(game.last_answer().done().npcs(0).role(), "carp");
  EXPECT_FALSE(game.last_answer().done().npcs(0).held());
}

TEST_F(WorldChanges, NobodyWhomTheDirectorRemovedComesBack) {
  begin();
  const proto::NpcId visitor = machine.town().find_npc("S1").value();
  for (const bool removes : {true, false}) {
    reload({{"count: 20", "count: 2"}, {kVisitors, ""}});
    reload({});
    if (!removes) continue;
    for (const proto::NpcId id : {proto::NpcId{10}, visitor}) {
      remove(id);
      original.erase(id);
    }
  }
  EXPECT_EQ(people(), original);
}

TEST_F(WorldChanges, HarmlessEditsDoNotPushOutTheCopyOfThoseWhoWereDropped) {
  begin();
  reload({{"count: 20", "count: 2"}});
  for (int edit = 0; edit < 12; ++edit) {
    reload({{"count: 20", "count: 2"}, {"clock:", fmt::format("name: Edit {}\nclock:", edit)}});
  }
  EXPECT_EQ(copies().size(), store::kNewestCopiesKept + 1);
  reload({});
  EXPECT_EQ(people(), original);
  EXPECT_EQ(copies().size(), store::kNewestCopiesKept);
}

TEST_F(WorldChanges, TheCopiesAreLimitedAndThoseWhoHaveNoneAreNewNpcs) {
  begin();
  for (int count = 19; count >= 8; --count)
    reload({{"count: 20", fmt::format("count: {}", count)}});
  EXPECT_EQ(copies().size(), store::kCopiesMax);
  reload({});
  const People now = people();
  EXPECT_EQ(now.at(18), original.at(18));
  EXPECT_FALSE(now.contains(19));
  EXPECT_THAT(now.at(21), testing::ContainsRegex("'Guard-19' .* gold=0 "));
}

TEST_F(WorldChanges, AChangeIsRefusedIfNoCopyCanBeKept) {
  begin();
  const std::filesystem::path obstacle = machine.state_folder() / "draft-before-change.sqlite";
  std::filesystem::create_directory(obstacle);
  EXPECT_THAT(try_to_reload({{"count: 20", "count: 2"}}),
              testing::HasSubstr("no copy of the town"));
  EXPECT_EQ(people(), original);
  EXPECT_THAT(
      [&] { kill_and_start({{"count: 20", "count: 2"}}); },
      testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("no copy of the town")));
  std::filesystem::remove(obstacle);
  kill_and_start({});
  EXPECT_EQ(people(), original);
}

TEST_F(WorldChanges, AnUndoFromADamagedCopyIsRefusedUntilThatIsMovedAway) {
  begin();
  reload({{"count: 20", "count: 2"}});
  const std::filesystem::path copy = machine.state_folder() / "before-change.sqlite";
  std::filesystem::resize_file(copy, 5000);
  EXPECT_THAT(try_to_reload({}), testing::ContainsRegex("before-change.sqlite .* is damaged"));
  std::filesystem::remove(copy);
  reload({});
  EXPECT_THAT(people().at(21), testing::ContainsRegex("'Guard-3' .* gold=0 "));
}

TEST_F(WorldChanges, SpawnedNpcsStayWithTheirEntryWhenAnotherOfItsRoleIsInserted) {
  begin();
  reload({{kVisitors, absl::StrCat("  - {role: visitor, count: 0, home: house, schedule: rest}\n",
                                   kVisitors)}});
  EXPECT_EQ(people(), original);
}

TEST_F(WorldChanges, ANamedNpcKeepsItsStateInAnotherRole) {
  begin();
  reload({{"role: cook", "role: chef"}, {"cook: {}", "chef: {}"}});
  EXPECT_EQ(people().at(0), absl::StrReplaceAll(original.at(0), {{"cook", "chef"}}));
}

}  // namespace
}  // namespace townsfolk::whole
