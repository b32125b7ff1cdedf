// `townsfolk test`, run as a studio's CI runs it.
#include <absl/strings/str_replace.h>

#include <map>
#include <pugixml.hpp>

#include "tests/commands/hamlet.h"
#include "tests/commands/program.h"
#include "tests/support/files.h"

namespace townsfolk {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr const char* kCurfewAtSix =
    R"([{at: "18:00", order: {set_town_values: {values: [{name: curfew, flag: true}]}}}])";

std::string one_test(const std::string& expectations, const std::string& orders = "[]",
                     const std::string& name = "t") {
  return "tests:\n- name: " + name + "\n  for: 1d\n  orders: " + orders + "\n  expect:\n  - " +
         expectations + "\n";
}

class SlowTownTests : public testing::Test {
 protected:
  // The JSON of a run of one file.
  json run_file(const std::string& text) const {
    scratch.write("a.test.yaml", text);
    const Ran ran = run_program({"test", world, "--json"});
    json result = json::parse(ran.output);
    EXPECT_EQ(ran.status, result["ok"] == true ? 0 : 1);
    return result;
  }

  json failures_of(const std::string& expectation, const std::string& orders = "[]") const {
    const json result = run_file(one_test(expectation, orders));
    EXPECT_EQ(result["errors"], json::array()) << expectation;
    return result["tests"].at(0)["failures"];
  }

  // The expectation must give exactly one failure.
  json failure_of(const std::string& expectation, const std::string& orders = "[]") const {
    const json failures = failures_of(expectation, orders);
    EXPECT_EQ(failures.size(), 1U) << expectation << failures;
    return failures.empty() ? json{{"message", ""}, {"time", ""}} : failures[0];
  }

  test::ScratchFolder scratch;
  std::string world = scratch.write("world.yaml", kHamlet);
};

TEST_F(SlowTownTests, ExpectationsThatHoldPass) {
  for (const std::string expectation : {
           "{someone: {at: shop, doing: keep_stall}, from: '09:05', until: '17:00'}",
           "{someone: {at: trade}, only: Odile, at: noon}",
           "{everyone: {at: home, indoors: true}, except: [guard, Sam], from: '23:00', until: 5am}",
           "{nobody: {late: 5min}, except: courier}",
           "{nobody: {late: 5min, doing: keep_stall}}",
           "{count: {at: green}, only: stroller, at_least: 3, at_most: 3, from: 11am, until: 9pm}",
           "{everyone: {doing: stroll}, only: stroller, sometime: true}",
           "{everyone: {that: $purse == 10}}",
           "{town: day() == 2, day: 2}",
           "{town: day() == 2, day: 1, at: '24:00'}",
           "{town: day() == 2, day: 1, from: sunset+5h, until: 2am}",
           "{someone: outdoors, from: 6am, until: 9am}",
           "{town: hour() > 20, sometime: true}",
       }) {
    EXPECT_EQ(failures_of(expectation), json::array()) << expectation;
  }
}

TEST_F(SlowTownTests, AnEmptyShopGivesTheFirstMomentAndTheKeepersExplanation) {
  const json failure =
      failure_of("{someone: {at: shop}, only: shopkeeper, from: 10am, until: 6pm}");
  EXPECT_EQ(failure["line"], 6);
  EXPECT_EQ(failure["day"], 1);
  EXPECT_EQ(failure["time"], "17:00:00");
  EXPECT_EQ(failure["explain"]["name"], "Odile");
  EXPECT_THAT(failure["explain"]["status"], HasSubstr("on the way"));

  const Ran ran = run_program({"test", scratch.path()});
  EXPECT_THAT(ran.output,
              HasSubstr("a.test.yaml:6:5: `someone: {at: shop}` fails on day 1, 17:00"));
  EXPECT_THAT(ran.output, HasSubstr("\n    Odile, shopkeeper, id 0"));
  EXPECT_THAT(ran.output, HasSubstr("0 passed, 1 failed."));
}

TEST_F(SlowTownTests, AFailureExplainsTheNpcThatLeftOrThatIsStillToCome) {
  EXPECT_EQ(failure_of("{someone: {at: green}, from: noon}")["explain"]["role"], "stroller");
  EXPECT_EQ(failure_of("{count: {at: green}, at_least: 4, at: '12:30'}")["explain"]["name"], "Sam");
}

TEST_F(SlowTownTests, AKeeperWhoIsTakenAwayOrRemovedIsNotAtTheShop) {
  const std::string staffed = "{someone: {at: shop}, from: 10am, until: 4pm}";
  EXPECT_EQ(failure_of(staffed, "[{at: noon, order: {remove_npc: {npc_id: Odile}}}]")["time"],
            "12:00:00");
  const json led_off =
      failure_of(staffed, R"([{at: noon, order: {hold_npc: {npc_id: 0, lease_s: 60}}},
      {at: noon, order: {move_held_npc: {npc_id: 0, to: {x: 60, z: 10}}}}])");
  EXPECT_GT(led_off["time"], "12:00:00");
  EXPECT_LT(led_off["time"], "12:15:00");
}

TEST_F(SlowTownTests, KnowsOwnPlacesAndLeavesOutThoseWhoAreOutOfTown) {
  scratch.write("world.yaml", std::string(kHamlet) + R"(
  - role: pedlar
    home: house
    own: {pitch: trade}
    present: not $town.curfew
    schedule: [{at: "00:00", go: pitch, do: idle}]
)");
  EXPECT_EQ(failures_of("{count: {at: pitch}, at_least: 1, at_most: 1}"), json::array());
  EXPECT_EQ(failures_of("{nobody: {at: home}, only: pedlar}", kCurfewAtSix), json::array());
  EXPECT_EQ(failure_of("someone: {at: pitch}", kCurfewAtSix)["explain"]["role"], "pedlar");
}

TEST_F(SlowTownTests, ACurfewNeedsItsGraceAndItsExceptions) {
  const std::string curfew = "{nobody: outdoors, when: $town.curfew, ";
  EXPECT_EQ(failures_of(curfew + "except: [guard], grace: 1h}", kCurfewAtSix), json::array());
  const json hurried = failure_of(curfew + "except: [guard], grace: 1min}", kCurfewAtSix);
  EXPECT_EQ(hurried["time"], "18:01:00");
  const json guarded = failure_of(curfew + "grace: 1h}", kCurfewAtSix);
  EXPECT_EQ(guarded["time"], "19:00:00");
  EXPECT_EQ(guarded["explain"]["name"], "Tam");
}

TEST_F(SlowTownTests, LatenessCountsOnTheWayAndSoDoMissedRows) {
  const json late = failure_of("{nobody: {late: 5min}, from: '12:20'}");
  EXPECT_EQ(late["explain"]["name"], "Sam");
  EXPECT_THAT(late["time"], testing::StartsWith("12:35:0"));

  const json missed = failure_of("{nobody: {late: 10h}, only: Tam}", R"([{at: "08:00", order:
      {set_schedule: {npc_id: Tam, rows: [{at: "07:30", go: shop, activity: idle},
                                          {at: "08:10", go: gate, activity: idle}]}}}])");
  EXPECT_EQ(missed["time"], "08:10:00");
  EXPECT_THAT(missed["message"], HasSubstr("idle at shop"));
}

TEST_F(SlowTownTests, ConditionsAreEvaluatedForEachChosenNpc) {
  const std::string robbery =
      "[{at: '09:30', order: {set_attributes: {npc_id: 4, attributes: {name: purse, number: "
      "-1}}}}]";
  const json failure = failure_of("everyone: {that: $purse >= 0}", robbery);
  EXPECT_EQ(failure["npc"], 4);
  EXPECT_EQ(failure["time"], "09:30:00");
  EXPECT_EQ(failure_of("{nobody: {at: green}, where: $purse < 0}", robbery)["npc"], 4);
  EXPECT_EQ(failure_of("town: not $town.curfew", kCurfewAtSix)["time"], "18:00:00");
}

TEST_F(SlowTownTests, ALargeTownsRareFailureIsFoundWithinTheStatedTicks) {
  scratch.write("world.yaml", R"(
clock: {start: "07:00", day_length: 12min}
map: {size: [300, 300]}
attributes: {purse: 10}
places: [{name: field, at: [150, 150], radius: 140}]
templates: {lose: [set: $purse = 0, rest], stand: rest}
people:
  - {role: crowd, count: 10000, schedule: [{at: "00:00", go: field, do: stand}]}
  - role: loser
    schedule: [{at: "00:00", go: field, do: stand}, {at: "07:10", go: field, do: lose}]
)");
  const json failures = failures_of("nobody: {doing: lose}\n  - everyone: {that: $purse > 0}");
  ASSERT_EQ(failures.size(), 2U);
  EXPECT_EQ(failures[0]["time"], "07:10:00");
  EXPECT_EQ(failures[1]["npc"], 10'000);
  // Six ticks visit 10,001 NPCs, and a tick is 6 game seconds.
  EXPECT_LE(failures[1]["time"], "07:10:42");
}

TEST_F(SlowTownTests, AnExpectationThatWasNeverTestedFails) {
  const std::map<std::string, std::string> cases = {
      {"{nobody: outdoors, when: $town.curfew}", "its time never came"},
      {"{someone: outdoors, day: [1, 9]}", "never came on day 9"},
      {"{nobody: outdoors, from: 1am, until: 2am, grace: 2h}", "shorten 'grace'"},
      {"{nobody: outdoors, only: guard, except: Tam}", "it chose no NPC"},
      {"{everyone: indoors, where: $purse > 99}", "it chose no NPC"},
      {"{count: outdoors, at_most: 6}", "could never fail"},
      {"{nobody: {late: 5min}, only: guard, from: 8am, until: 9am}", "no chosen NPC arrived"},
      {"{someone: outdoors, day: [1, 9], sometime: true}", "never came on day 9"},
      {"{someone: outdoors, day: 2, from: 6am, until: 9am}", "on day 2, and has a gap at 07:00:00"},
      {"{someone: outdoors, day: 1, from: 6am}", "has a gap at 06:00:00"},
      {"{town: day() > 0, day: 2, at: '24:00'}", "its time never came"},
      {"{everyone: {that: $purse > 0}, only: [Tam, Sam], except: courier}", "never chose 'Sam'"},
      {"{nobody: {at: home}, only: guard}", "no chosen NPC has its own 'home'"},
      {"{someone: {doing: dance}, sometime: true}", "never happened"},
      {"{everyone: {at: green}, sometime: true}", "4 of 6 chosen NPCs"}};
  for (const auto& [expectation, message] : cases) {
    EXPECT_THAT(failure_of(expectation)["message"], HasSubstr(message));
  }
}

TEST_F(SlowTownTests, ATimeThatTheClockJumpsOverIsNotTested) {
  EXPECT_THAT(failure_of("{someone: outdoors, from: 9am, until: 5pm, day: 1}",
                         "[{at: noon, order: {set_clock: {time_of_day: 3pm}}}]")["message"],
              HasSubstr("has a gap at 11:59"));
  const std::string jump = "[{at: 1pm, order: {set_clock: {day: 2, time_of_day: 3pm}}}]";
  EXPECT_THAT(failure_of("{someone: outdoors, at: noon}", jump)["message"],
              HasSubstr("jumped over its time on day 2"));
  EXPECT_EQ(failures_of("{someone: outdoors, at: noon, day: 1}", jump), json::array());
}

TEST_F(SlowTownTests, EveryoneFailsForANamedNpcThatIsGone) {
  const std::string removal = "[{at: noon, order: {remove_npc: {npc_id: Tam}}}]";
  for (const std::string window : {"", ", from: 2pm"}) {
    EXPECT_THAT(failure_of("{everyone: {at: gate}, only: Tam" + window + "}", removal)["message"],
                HasSubstr("0 of 1 chosen NPC is in that state, and 'Tam' is not in the town"));
  }
  scratch.write(
      "world.yaml",
      absl::StrReplaceAll(kHamlet, {{"name: Sam", "name: Sam\n    present: $town.curfew"}}));
  EXPECT_THAT(failure_of("{everyone: {that: $purse > 0}, only: [Tam, Sam]}")["message"],
              HasSubstr("'Sam' is not in the town"));
  EXPECT_THAT(
      failure_of("{everyone: {at: gate}, only: [guard, courier], sometime: true}")["message"],
      HasSubstr("never chose 'courier'"));
}

TEST_F(SlowTownTests, ATextThatOnlyTheTestHasIsAMistake) {
  scratch.write("world.yaml", absl::StrReplaceAll(kHamlet, {{"purse: 10", "side: crown"}}) +
                                  "director: {texts: [guild]}\n");
  EXPECT_EQ(failures_of(R"(nobody: {that: $side == "guild"})"), json::array());
  const json errors = run_file(one_test(R"(nobody: {that: $side == "gulid"})"))["errors"];
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_EQ(errors[0]["line"], 6);
  EXPECT_THAT(errors[0]["message"], HasSubstr("did you mean 'guild'?"));
}

TEST_F(SlowTownTests, RefusedAndUnreachedOrdersAndFaultsFailATest) {
  const std::string holds = "someone: outdoors";
  EXPECT_THAT(failure_of(holds, "[order: {remove_npc: {npc_id: 77}}]")["message"],
              HasSubstr("was refused"));
  EXPECT_THAT(failure_of(holds, "[{day: 7, at: noon, order: {find_npcs: {}}}]")["message"],
              HasSubstr("was not given"));
  EXPECT_THAT(failure_of("nobody: {that: 1 / $town.bell > 0}")["message"],
              HasSubstr("the condition '1 / $town.bell > 0' failed"));
  scratch.write("world.yaml", absl::StrReplaceAll(kHamlet, {{"do: keep_stall", "do: again"}}) +
                                  "templates: {again: [set: $purse = 1 / $town.bell, rest]}\n");
  const json fault = failure_of(holds);
  EXPECT_THAT(fault["message"], HasSubstr("a behaviour tree failed"));
  EXPECT_EQ(fault["explain"]["name"], "Odile");
}

TEST_F(SlowTownTests, MistakesGetTheirLineAndARemedy) {
  const std::map<std::string, std::string> mistakes = {
      {"{nobody: outdoors, only: gaurd}", "did you mean 'guard'"},
      {"{nobody: outdoors, only: []}", "'only' is empty"},
      {"someone: {at: shpo}", "did you mean 'shop'"},
      {"someone: {doing: strol}", "did you mean 'stroll'"},
      {"someone: {that: $prse > 0}", "prse"},
      {"someone: {}", "needs a state"},
      {"someone: shopkeeper", "choose NPCs with 'only'"},
      {"town: 1 < 2", "never changes"},
      {"town: $purse > 0", "asks about one NPC"},
      {"town:", "make it text"},
      {"{town: $town.curfew, only: guard}", "not about NPCs"},
      {"count: outdoors", "can never fail"},
      {"{nobody: outdoors, at_most: 3}", "it limits a 'count'"},
      {"{nobody: outdoors, someone: indoors}", "exactly one of the keys"},
      {"{nobody: outdoors, at: noon, from: 9am}", "gives one moment"},
      {"{nobody: outdoors, untill: noon}", "did you mean 'until'"},
      {"everyone: {late: 5min}", "works only as"},
      {"nobody: {late: 5}", "a duration with its unit"}};
  for (const auto& [expectation, message] : mistakes) {
    const json result = run_file(one_test(expectation));
    ASSERT_EQ(result["errors"].size(), 1U) << expectation << result;
    EXPECT_EQ(result["errors"][0]["line"], 6);
    EXPECT_THAT(result["errors"][0]["message"], HasSubstr(message));
    EXPECT_EQ(result["tests"], json::array());
  }
  for (const std::string file : {"", "tests: []", "tests: [{name: a, for: 1h, expect: []}]",
                                 "tests: [{name: a, expect: [someone: outdoors]}]"}) {
    EXPECT_EQ(run_file(file)["errors"].size(), 1U) << file;
  }
}

TEST_F(SlowTownTests, EachTestHasItsOwnDayStartAndSeed) {
  const json result = run_file(R"(tests:
- {name: a, day: 40, start: "16:00", for: 1h, expect: [nobody: {at: shop}]}
- {name: b, for: 4h, expect: &first_out [{nobody: outdoors, only: stroller}]}
- {name: c, for: 4h, seed: 77, expect: *first_out}
- {name: d, for: 4h, expect: *first_out}
)");
  const auto failure = [&](int test) { return result["tests"].at(test)["failures"].at(0); };
  EXPECT_EQ(failure(0)["day"], 40);
  EXPECT_EQ(failure(0)["time"], "16:00:00");
  EXPECT_NE(failure(1)["time"], failure(2)["time"]);
  EXPECT_EQ(failure(1), failure(3));
}

TEST_F(SlowTownTests, FindsFilesBesideTheWorldAndFailsIfThereAreNone) {
  EXPECT_THAT(run_program({"test", world}).errors, HasSubstr("no tests were found"));
  EXPECT_EQ(run_program({"test", world}).status, 1);
  const std::string holds = "someone: outdoors";
  const std::string first = scratch.write("a.test.yaml", one_test(holds, "[]", "Beside"));
  scratch.write("tests/deep/b.test.yaml", one_test(holds, "[]", "Below"));
  scratch.write("other/c.test.yaml", one_test(holds, "[]", "Elsewhere"));
  const auto names = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"test", world});
    const json result = result_of(arguments);
    std::string all;
    for (const json& test : result["tests"]) all += test["name"];
    return all;
  };
  EXPECT_EQ(names({}), "BesideBelow");
  EXPECT_EQ(names({"--name", "BELOW"}), "Below");
  EXPECT_EQ(names({scratch.path() / "other", first}), "ElsewhereBeside");
  EXPECT_EQ(run_program({"test", world, "--name", "nothing"}).status, 1);
  EXPECT_EQ(run_program({"test", world, "missing.test.yaml"}).status, 1);
  EXPECT_EQ(run_program({"test", world, "--junit", first}).status, 2);
}

TEST_F(SlowTownTests, FindsJsonAndIncludedFoldersAndWarnsOfFilesThatItSkips) {
  scratch.write("world.yaml", std::string(kHamlet) + "include: parts\n");
  scratch.write("parts/latest.yaml", "seed: 3");
  scratch.write("parts/a.test.yml", one_test("someone: outdoors", "[]", "Émile"));
  scratch.write("b.test.json",
                R"({"tests": [{"name": "b", "for": "1h", "expect": [{"someone": "outdoors"}]}]})");
  scratch.write("tests/shop.yaml", one_test("nobody: outdoors"));
  scratch.write("shop_test.yaml", one_test("nobody: outdoors"));
  const json result = result_of({"test", world});
  EXPECT_EQ(result["passed"], 2);
  // The last warning is the world's own, about Sam's walk.
  ASSERT_EQ(result["warnings"].size(), 3U) << result;
  EXPECT_THAT(result["warnings"][1]["file"], testing::EndsWith("tests/shop.yaml"));
  EXPECT_EQ(result_of({"test", world, "--name", "éMILE"})["passed"], 1);
}

TEST_F(SlowTownTests, JunitNeverOverwritesAFileOfTheWorld) {
  const std::string part = scratch.write("part.xml", "seed: 3");
  scratch.write("a.test.yaml", one_test("someone: outdoors"));
  for (const std::string mistake : {"", "sede: 4"}) {
    scratch.write("world.yaml", std::string(kHamlet) + "include: part.xml\n" + mistake);
    EXPECT_EQ(run_program({"test", world, "--junit", part}).status, 2);
    EXPECT_EQ(test::read_file(part), "seed: 3");
  }
}

TEST_F(SlowTownTests, JunitHasEachTestItsFailureAndAnyMistake) {
  const std::string file = scratch.path() / "results.xml";
  scratch.write("a.test.yaml", one_test("someone: outdoors"));
  scratch.write("b.test.yaml", one_test("nobody: {at: shop}", "[]", R"('<a> & "b" ]]>')"));
  EXPECT_EQ(run_program({"test", world, "--junit", file}).status, 1);
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_file(file.c_str()));
  EXPECT_EQ(xml.child("testsuites").attribute("tests").as_int(), 2);
  EXPECT_EQ(xml.select_nodes("/testsuites[@failures=1]/testsuite[@tests=1]").size(), 2U);
  const pugi::xml_node failed = xml.select_node("//testcase[failure]").node();
  EXPECT_STREQ(failed.attribute("name").value(), R"(<a> & "b" ]]>)");
  EXPECT_THAT(failed.child_value("failure"), HasSubstr("Odile, shopkeeper"));

  scratch.write("b.test.yaml", one_test("nobody: {at: nowhere}"));
  EXPECT_EQ(run_program({"test", world, "--junit", file}).status, 1);
  ASSERT_TRUE(xml.load_file(file.c_str()));
  EXPECT_EQ(xml.select_nodes("/testsuites[@errors=1]//testcase[@line=6]/error").size(), 1U);
}

TEST(Simulate, CountsAVisitorsTimeOutOfTown) {
  const auto result = result_of({"simulate", "examples/market_town", "--day", "4", "--for", "37h"});
  EXPECT_EQ(result["roles"].back()["role"], "dancer");
  EXPECT_NEAR(result["roles"].back()["absent"].get<double>(), 0.5, 0.001);
  EXPECT_EQ(result["roles"].front()["absent"], 0);
}

TEST(SlowExampleTests, AllPass) {
  for (const std::string example :
       {"examples/town", "examples/village", "examples/market_town", "examples/eelmarket"}) {
    EXPECT_GE(result_of({"test", example})["passed"], 2) << example;
  }
}

}  // namespace
}  // namespace townsfolk
