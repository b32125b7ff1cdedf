// `simulate` with a day, orders and tracks, and `order` and `reload` against a real server.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <map>
#include <set>

#include "tests/commands/hamlet.h"
#include "tests/commands/program.h"
#include "tests/support/files.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class SlowOrders : public testing::Test {
 protected:
  Ran simulate(const std::string& orders, std::vector<std::string> more = {"--for", "6h"}) const {
    more.insert(more.begin(), {"simulate", world, "--orders", scratch.write("o.yaml", orders)});
    return run_program(more);
  }

  test::ScratchFolder scratch;
  std::string world = scratch.write("world.yaml", kHamlet);
  std::string tracks = scratch.path() / "tracks.csv";
};

using Cells = std::vector<std::string>;

std::vector<Cells> rows_of_csv(const std::string& file) {
  std::vector<Cells> rows;
  for (const auto line : absl::StrSplit(test::read_file(file), '\n', absl::SkipEmpty())) {
    rows.emplace_back(absl::StrSplit(line, ','));
  }
  return rows;
}

TEST_F(SlowOrders, TracksHaveARowForEachNpcOutOfDoorsOnTheChosenDay) {
  result_of(
      {"simulate", world, "--day", "9", "--for", "3h", "--tracks", tracks, "--tracks-every", "20"});
  const std::vector<Cells> rows = rows_of_csv(tracks);
  EXPECT_EQ(rows.at(0), Cells({"tick", "day", "time", "npc", "role", "group", "x", "y", "z",
                               "heading", "activity"}));
  std::map<std::string, std::vector<Cells>> by_npc;
  for (const Cells& row : std::span(rows).subspan(1)) {
    ASSERT_EQ(row.size(), 11U);
    EXPECT_EQ(std::stoi(row[0]) % 20, 0);
    EXPECT_EQ(row[1], "9");
    by_npc[row[3]].push_back(row);
  }
  EXPECT_EQ(by_npc["1"].size(), 91U);
  EXPECT_EQ(by_npc["1"].back()[2], "10:00:00");
  // Odile is indoors at first, and then walks along +x.
  const std::vector<Cells>& odile = by_npc["0"];
  EXPECT_GT(odile.at(0)[2], "08:00:00");
  EXPECT_EQ(odile.at(4)[10], "");
  EXPECT_NEAR(std::remainder(std::stod(odile.at(4)[9]), 360), 0, 20);
  EXPECT_NEAR(std::stod(odile.back()[6]), 19, 0.5);
  EXPECT_EQ(odile.back()[10], "keep_stall");
}

TEST_F(SlowOrders, TracksGiveDegreesTowardsZAndFollowSpawnsAndRemovals) {
  const Ran ran = simulate(R"(
- order: {spawnNpc: {like: guard}}
- order: {hold_npc: {npc_id: Tam, lease_s: 60}}
- order: {move_held_npc: {npc_id: Tam, to: {x: 50, z: 10}, teleport: yes, face: {x: 50, z: 0}}}
- {at: "07:30", order: {remove_npc: {npc_id: Sam}}}
)",
                           {"--for", "1h", "--tracks", tracks, "--json"});
  ASSERT_EQ(ran.status, 0) << ran.errors;
  const json result = json::parse(ran.output);
  const json spawned = result["orders"][0]["answer"]["done"]["npcs"][0]["npc_id"];
  std::map<std::string, Cells> last;
  for (const Cells& row : rows_of_csv(tracks)) last[row[3]] = row;
  EXPECT_EQ(last.at("1")[9], "270.0");
  EXPECT_EQ(last.at("2")[2], "07:29:00");
  EXPECT_EQ(last.at(spawned.dump())[4], "guard");
  EXPECT_EQ(result["roles"][2]["role"], "courier");
  EXPECT_EQ(result["roles"][2]["activities"]["idle"], 1.0);
}

TEST_F(SlowOrders, NamesStayTextInTracks) {
  scratch.write("world.yaml", absl::StrReplaceAll(kHamlet, {{"courier", R"('=1+1,"a"')"}}));
  result_of({"simulate", world, "--ticks", "0", "--tracks", tracks});
  EXPECT_THAT(test::read_file(tracks), HasSubstr(R"(,2,"'=1+1,""a""",,)"));
}

TEST_F(SlowOrders, ARefusalNamesItsLineAndFailsTheRun) {
  const Ran ran = simulate(R"(- {day: 1, at: "08:00", order: {remove_npc: {npc_id: 3}}}
- {day: 1, at: "09:00", order: {remove_npc: {npc_id: 3}}}
- {day: 1, at: "10:00", order: {set_clock: {time_of_day: teatime}}})");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.errors, HasSubstr("o.yaml:2:3: this order was refused on day 1, 09:00:00"));
  EXPECT_THAT(ran.errors, HasSubstr("o.yaml:3:3: this order was refused"));
  EXPECT_THAT(ran.errors, testing::Not(HasSubstr("o.yaml:1:")));
}

TEST_F(SlowOrders, AnOrderThatTheClockNeverShowsGetsAWarning) {
  const Ran ran = simulate(R"(- {day: 1, at: "06:00", order: {remove_npc: {npc_id: 99}}}
- {at: "08:00", order: {setClock: {day: 3, timeOfDay: noon}}}
- {day: 2, at: "09:00", order: {remove_npc: {npc_id: 99}}}
- {day: 3, at: "13:00", order: {find_npcs: {name: Tam}}}
- {day: 4, at: "09:00", order: {remove_npc: {npc_id: 99}}})");
  EXPECT_EQ(ran.status, 0) << ran.errors;
  for (const std::string line : {"1", "3", "5"}) {
    EXPECT_THAT(ran.errors, HasSubstr("o.yaml:" + line + ":3: warning: this order was not given"));
  }
  EXPECT_THAT(ran.output, HasSubstr("to 17:00:00 on day 3"));
  EXPECT_THAT(ran.output, HasSubstr(R"("name":"Tam")"));
}

TEST_F(SlowOrders, MistakesInAnOrdersFileStopTheRunBeforeItStarts) {
  const std::map<std::string, std::string> mistakes = {
      {"- order: {remove_npx: {}}", "o.yaml:1:11: there is no order 'remove_npx'; did you mean"},
      {"- order: {remove_npc: {npc: 1}}", "'remove_npc' has no field 'npc'"},
      {"- order: {remove_npc: {npc_id: -1}}", "a whole number from 0"},
      {"- order: {remove_npc: {npc_id: Bob}}", "no NPC of the world file is named 'Bob'"},
      {"- order: {remove_npc: {npc_id: 1, npcId: 2}}", "given twice"},
      {"- order: {remove_npc: 1}", "is a message"},
      {"- order: {remove_npc: {}, release_npc: {}}", "exactly one key"},
      {"- order: {interact: {kind: GREET}}", "is not a value of InteractionKind"},
      {"- order: {set_town_values: {values: [{number: 1, flag: no}]}}", "not a valid order"},
      {"- order: {remove_npc: {}}", "'remove_npc' does not say which NPC"},
      {"- order: {hold_npc: {npc_id: null, lease_s: 5}}", "'hold_npc' does not say which NPC"},
      {"- order: {foo: 1}", "'set_clock'"},
      {"- {day: 2, order: {find_npcs: {}}}", "'at' is missing"},
      {"- {at: '25:00', order: {find_npcs: {}}}", "is not a time of day"},
      {"order: {find_npcs: {}}", "make it a list"}};
  for (const auto& [orders, message] : mistakes) {
    const Ran ran = simulate(orders);
    EXPECT_EQ(ran.status, 1) << orders;
    EXPECT_EQ(ran.output, "");
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  EXPECT_EQ(simulate("[]", {"--ticks", "1", "--tracks", scratch.path() / "o.yaml"}).status, 2);
  EXPECT_EQ(simulate("[]", {"--ticks", "1", "--tracks-every", "2"}).status, 2);
  EXPECT_EQ(simulate("[]", {"--ticks", "1", "--day", "0"}).status, 2);
}

TEST_F(SlowOrders, NoOutputOverwritesAnInput) {
  scratch.write("world.yaml", std::string(kHamlet) + "include: more.yaml\n");
  const std::string more = scratch.write(
      "more.yaml", "people: [{from: a.csv, schedule: [{at: 0:00, go: gate, do: idle}]}]");
  const std::string table = scratch.write("a.csv", "role\nsmith");
  for (const std::string option : {"--trace", "--tracks", "--picture", "--population"}) {
    for (const std::string& input : {more, table, std::string(scratch.path() / "./o.yaml")}) {
      const Ran ran = simulate("[]", {"--ticks", "1", option, input});
      EXPECT_EQ(ran.status, 2) << option << input;
      EXPECT_THAT(ran.errors, HasSubstr("name another file to write to"));
    }
  }
  EXPECT_EQ(test::read_file(table), "role\nsmith");
  EXPECT_EQ(simulate("[]", {"--ticks", "1", "--trace", tracks, "--tracks",
                            scratch.path() / "./tracks.csv"})
                .status,
            2);

  const std::string recording = scratch.path() / "recording";
  {
    const bench::RunningServer server({world, "--record", recording});
  }
  for (const std::string& input : {table, recording}) {
    EXPECT_EQ(run_program({"replay", recording, "--trace", input}).status, 2) << input;
  }
}

TEST_F(SlowOrders, OrderChangesARunningTownAndPrintsTheAnswer) {
  const bench::RunningServer server({world});
  const auto order = [&](const std::string& text) {
    return run_program({"order", text, "--connect", server.game_address()});
  };
  const Ran spawned = order(R"({"spawnNpc":{"like":"guard","name":"R\u00f6\ud83d\ude00k"}})");
  ASSERT_EQ(spawned.status, 0) << spawned.errors;
  const json npc = json::parse(spawned.output)["done"]["npcs"][0];
  EXPECT_EQ(npc["name"], "Rö😀k");

  const std::string remove = json{{"remove_npc", {{"npc_id", npc["npc_id"]}}}}.dump(1, '\t');
  bench::Process piped("/bin/sh",
                       {"-c", R"("$0" order - --connect "$1" < "$2")", bench::townsfolk_program(),
                        server.game_address(), scratch.write("order.json", remove)});
  EXPECT_EQ(piped.wait(60).status, 0) << piped.errors();
  const Ran again = order(remove);
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(json::parse(again.output)["refusal"]["reason"], "REFUSAL_REASON_NOT_FOUND");

  EXPECT_EQ(order(R"({"set_clock": {"day": "12", "time_of_day": "noon"}})").status, 0);
  EXPECT_EQ(result_of({"explain", "Tam", "--connect", server.game_address()})["day"], 12);
  for (const std::string bad : {"{", "", "[]", R"({"reload": {}})", R"({"remove_npc": {}})"}) {
    const Ran ran = order(bad);
    EXPECT_EQ(ran.status, 1) << bad;
    EXPECT_THAT(ran.errors, HasSubstr("JSON:1:"));
  }
}

TEST_F(SlowOrders, ReloadTakesUpAnEditOrPrintsEachMistake) {
  const bench::RunningServer server({world});
  const std::vector<std::string> reload = {"reload", "--connect", server.game_address()};
  scratch.write("world.yaml", absl::StrReplaceAll(kHamlet, {{"go: shop", "go: shoppe"},
                                                            {"do: keep_stall", "do: keep_stal"}}));
  const Ran refused = run_program(reload);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, testing::AllOf(HasSubstr("'shoppe'"), HasSubstr("'keep_stal'")));

  scratch.write("world.yaml", absl::StrReplaceAll(kHamlet, {{"name: Sam", "name: Samuel"}}));
  EXPECT_EQ(result_of(reload)["ok"], true);
  EXPECT_EQ(result_of({"explain", "Samuel", "--connect", server.game_address()})["role"],
            "courier");
}

TEST_F(SlowOrders, OrderAndReloadNeedADirectorsToken) {
  const std::string key = scratch.path() / "key";
  ASSERT_EQ(run_program({"token", "--new-key", "--key-file", key}).status, 0);
  const bench::RunningServer server({world, "--key-file", key});
  for (const std::string role : {"player", "director"}) {
    const Ran token = run_program({"token", "--key-file", key, "--role", role, "--subject", "a"});
    ASSERT_EQ(token.status, 0) << token.errors;
    for (std::vector<std::string> command : {Cells{"reload"}, Cells{"order", "{find_npcs: {}}"}}) {
      command.insert(command.end(), {"--connect", server.game_address(), "--token-file",
                                     scratch.write("token", token.output)});
      const Ran ran = run_program(command);
      EXPECT_EQ(ran.status, role == "director" ? 0 : 1) << ran.errors;
    }
  }
}

}  // namespace
}  // namespace townsfolk
