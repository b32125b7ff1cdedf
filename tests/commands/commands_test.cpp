// The commands that need no network, run as a user runs them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "tests/commands/program.h"
#include "tests/support/files.h"
#include "tools/bench/processes/process.h"

namespace townsfolk {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr const char* kExampleTown = "examples/town/world.yaml";

constexpr const char* kOddNames = R"(
name: "<Tom & Jerry>"
clock: {start: "07:59", day_length: 24min}
map: {size: [100, 20]}
places: [{name: '"家"', at: [5, 10]}, {name: a\b, at: [95, 10]}]
people:
  - role: 商人
    name: 美
    home: '"家"'
    schedule: [{arrive_by: "08:10", go: a\b, do: idle}, {at: "20:00", go: home, do: sleep}]
)";

TEST(SlowCommands, EachHasHelpWithAnExample) {
  for (const std::string name :
       {"new", "check", "serve", "simulate", "bot", "route", "tree", "test", "order", "reload"}) {
    const Ran ran = run_program({name, "--help"});
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.output, HasSubstr("Example:\n  townsfolk " + name));
  }
}

TEST(SlowCommands, BadUsageExitsWithTwoAndBadInputWithOne) {
  const std::vector<std::vector<std::string>> misuses = {
      {},
      {"frobnicate"},
      {"check"},
      {"tree"},
      {"tree", "--meta", kExampleTown},
      {"simulate", kExampleTown},
      {"simulate", kExampleTown, "--for", "1d", "--ticks", "5"},
      {"simulate", kExampleTown, "--for", "5"},
      {"simulate", kExampleTown, "--ticks", "-1"},
      {"simulate", kExampleTown, "--ticks", "1", "--start", "25:00"},
      {"simulate", kExampleTown, "--ticks", "1", "--npcs", "999999999"},
      {"simulate", kExampleTown, "--ticks", "1", "--trace", kExampleTown},
  };
  for (const auto& arguments : misuses) {
    const Ran ran = run_program(arguments);
    EXPECT_EQ(ran.status, 2) << testing::PrintToString(arguments);
    EXPECT_EQ(ran.output, "");
    EXPECT_NE(ran.errors, "");
  }
  EXPECT_EQ(run_program({"simulate", "no-such.yaml", "--ticks", "1"}).status, 1);
  const Ran full = run_program({"simulate", kExampleTown, "--ticks", "1", "--trace", "/dev/full"});
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.errors, HasSubstr("No space left"));
}

TEST(SlowCommands, NewWritesASoundTownOfThatSizeAndOverwritesNothing) {
  const test::ScratchFolder scratch;
  for (const int npcs : {1, 7, 500, 20'000}) {
    const std::string folder = scratch.path() / std::to_string(npcs);
    const json made = result_of({"new", folder, "--npcs", std::to_string(npcs)});
    EXPECT_EQ(result_of({"check", made["world"]}),
              json::parse(R"({"ok": true, "errors": [], "warnings": []})"));
    const json run = result_of({"simulate", folder, "--ticks", "200"});
    EXPECT_EQ(run["npcs"], npcs);
    if (npcs < 20'000) continue;
    EXPECT_THAT(npcs / made["ground_m2"].get<double>(), testing::DoubleNear(0.11, 0.01));
    EXPECT_GT(run["walking"], npcs / 2);
    EXPECT_THAT(run_program({"new", folder}).errors, HasSubstr("already exists"));
  }
}

TEST(SlowCommands, CheckGivesFileLineAndColumn) {
  const test::ScratchFolder scratch;
  const std::string file = scratch.write("bad.yaml", "map: {size: [9, 9]}\npeeple: []\n");
  const Ran text = run_program({"check", file});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.output,
              HasSubstr(file + ":2:1: a world has no key 'peeple'; did you mean 'people'?"));
  const json result = json::parse(run_program({"check", file, "--json"}).output);
  EXPECT_EQ(result["ok"], false);
  EXPECT_EQ(result["errors"][0]["line"], 2);
}

TEST(SlowCommands, TheTraceThePictureAndTheTableKeepNamesAsText) {
  const test::ScratchFolder scratch;
  const std::string world = scratch.write("world.yaml", kOddNames);
  const std::string trace = scratch.path() / "trace.jsonl";
  const std::string picture = scratch.path() / "day.svg";
  const json result =
      result_of({"simulate", world, "--for", "2h", "--trace", trace, "--picture", picture});
  EXPECT_EQ(result["ticks"], 2400);

  json arrival;
  std::istringstream lines(test::read_file(trace));
  for (std::string line; std::getline(lines, line);) arrival = json::parse(line);
  EXPECT_EQ(arrival["event"], "activity_started");
  EXPECT_EQ(arrival["place"], "a\\b");
  EXPECT_EQ(arrival["role"], "商人");
  EXPECT_NEAR(arrival["pos"][0].get<double>(), 95, 0.3);
  EXPECT_EQ(result["lateness"][0]["worst_late_s"], arrival["late_s"]);
  EXPECT_NEAR(result["roles"][0]["on_the_way"].get<double>(), arrival["tick"].get<double>() / 2400,
              0.001);
  EXPECT_THAT(run_program({"simulate", world, "--for", "2h"}).output,
              testing::ContainsRegex("商人 +idle +1 .* 美"));

  pugi::xml_document svg;
  ASSERT_TRUE(svg.load_file(picture.c_str()));
  EXPECT_TRUE(svg.select_node("//text[.='<Tom & Jerry>']"));
  for (const std::string layer : {"ground", "density", "tracks"}) {
    EXPECT_TRUE(svg.select_node(("//g[@class='" + layer + "']/path").c_str())) << layer;
  }
}

TEST(SlowCommands, CheckDrawsEachFloorAndTheIslandsEvenOfAWorldWithErrors) {
  const test::ScratchFolder scratch;
  scratch.write("floors.obj",
                "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n"
                "v 2 4 2\nv 2 4 8\nv 8 4 8\nv 8 4 2\nf 5 6 7 8\n");
  const std::string world = scratch.write("world.yaml", R"(map: {file: floors.obj}
gates: [{name: bar, at: [10, 15], width: 2}]
places: [{name: <yard>, at: [15, 15]}, {name: loft, at: [5, 4, 5]}, {name: lost, at: [90, 90]}])");
  const std::string picture = scratch.path() / "ground.svg";
  EXPECT_EQ(run_program({"check", world, "--picture", picture}).status, 1);
  pugi::xml_document svg;
  ASSERT_TRUE(svg.load_file(picture.c_str()));
  for (const char* part :
       {"//g[@id='floor-1']/g[@class='cost-1']/path", "//g[@id='floor-1']//text[.='<yard>']",
        "//g[@id='floor-1']/g[@class='gates']/text[.='bar']", "//g[@class='grid']/text[.='10']",
        "//g[@id='floor-2']/g[@class='islands']/path", "//g[@id='floor-2']//text[.='loft']"}) {
    EXPECT_TRUE(svg.select_node(part)) << part;
  }
  EXPECT_FALSE(svg.select_node("//g[@id='floor-1']/g[@class='islands']"));
  EXPECT_FALSE(svg.select_node("//g[@id='floor-3']"));
}

TEST(SlowCommands, TreePrintsConvertsAndWritesTheEditorsMeta) {
  const std::string exported = "examples/workshop/exported/apprentice.xml";
  const Ran printed = run_program({"tree", exported});
  EXPECT_EQ(printed.status, 0);
  EXPECT_THAT(printed.output, HasSubstr("warning: nothing binds the method 'Sparks'"));
  EXPECT_THAT(printed.output, HasSubstr("claim_slot()"));

  const test::ScratchFolder folder;
  const std::string yaml = run_program({"tree", exported, "--yaml"}).output;
  EXPECT_EQ(result_of({"tree", folder.write("apprentice.yaml", yaml), "--yaml"})["yaml"], yaml);
  EXPECT_EQ(run_program({"tree", folder.write("source.xml", "<Behavior/>")}).status, 1);

  pugi::xml_document meta;
  meta.load_string(run_program({"tree", "--meta"}).output.c_str());
  EXPECT_TRUE(meta.select_node("/meta/agents/agent/Method[@Name='go']/Param[@Name='pace']"));
}

TEST(SlowCommands, TheExampleTownLivesADayWithNoRowMissed) {
  EXPECT_EQ(result_of({"check", kExampleTown})["warnings"], json::array());
  const json day = result_of({"simulate", kExampleTown, "--for", "1d"});
  for (const json& row : day["lateness"]) {
    EXPECT_EQ(row["missed"], 0) << row;
    // A pedlar may find the stall that it had in mind taken, and have to walk further.
    EXPECT_LE(row["late"], 2) << row;
  }
  std::set<std::string> activities;
  for (const json& role : day["roles"]) {
    for (const auto& [activity, share] : role["activities"].items()) activities.insert(activity);
  }
  EXPECT_THAT(activities, testing::IsSupersetOf({"sleep", "stroll", "keep_stall", "patrol", "dance",
                                                 "watch", "sit", "shop"}));
  const json& species = day["creatures"]["species"];
  ASSERT_EQ(species.size(), 2U);
  for (const json& each : species) EXPECT_GT(each["population"], 10) << each;
  // The pigeons fly to the market in the morning, and back to the park at dusk.
  EXPECT_GT(species[1]["migrations"], 40);
}

TEST(SlowCommands, SimulateFailsAndShowsATreeThatFailed) {
  const test::ScratchFolder scratch;
  const std::string file = scratch.write("world.yaml", R"(clock: {start: "08:00"}
map: {size: [60, 20]}
attributes: {n: {type: int, value: 0}}
places: [{name: shop, at: [10, 10]}, {name: inn, at: [50, 10]}]
templates: {sell: [set: $n = 1 / $n, rest]}
people:
  - {role: merchant, schedule: [{at: 8:00, go: shop, do: sell}, {at: 8:30, go: inn, do: idle}]})");
  const Ran text = run_program({"simulate", file, "--for", "1h"});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.output, HasSubstr("FAILED (sell) 49.9%"));
  EXPECT_THAT(text.output, HasSubstr("world.yaml:5: a calculation had no finite result"));
  const Ran ran = run_program({"simulate", file, "--for", "1h", "--json"});
  EXPECT_EQ(ran.status, 1);
  const json result = json::parse(ran.output);
  EXPECT_NEAR(result["roles"][0]["failed"]["sell"].get<double>(), 0.5, 0.01);
  EXPECT_GT(result["roles"][0]["on_the_way"], 0.2);
  EXPECT_EQ(result["failures"][0]["count"], 1);
}

TEST(SlowCommands, SimulateFailsForACreaturesTreeToo) {
  const test::ScratchFolder scratch;
  const std::string file = scratch.write("world.yaml", R"(map: {size: [80, 40]}
habitats: [{name: pool, at: [15, 20], radius: 8, food: 500}]
species: [{name: minnow, lives_in: water, lifespan: 2h, count: 2, templates: {school: bad}}]
templates: {bad: {variables: {n: 0}, tree: {set: $n = 1 / $n}}})");
  const Ran ran = run_program({"simulate", file, "--for", "20min"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, testing::ContainsRegex("minnow .*world.yaml:4: a calculation"));
  EXPECT_THAT(ran.errors, HasSubstr("a creature's template failed at"));
}

}  // namespace
}  // namespace townsfolk
