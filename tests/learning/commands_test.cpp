// `train` and `plan`, run as a user runs them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "tests/learning/market.h"
#include "tools/bench/processes/process.h"

namespace townsfolk {
namespace {

class SlowLearningCommands : public testing::Test {
 protected:
  // Gives its output, or its errors if it is meant to fail.
  static std::string run(const std::vector<std::string>& arguments, int status = 0) {
    bench::Process process(arguments);
    EXPECT_EQ(process.wait(300).status, status) << process.errors();
    return status == 0 ? process.output() : process.errors();
  }

  test::ScratchFolder folder_;
  std::string world_ =
      folder_.write("world.yaml", test::market({{"clock:", "name: <A & B>\nclock:"}}));
  std::string policy_ = folder_.path() / "my town.policy";
};

TEST_F(SlowLearningCommands, TrainWritesAPolicyAndACurveAndAStaleOneIsRefused) {
  using testing::HasSubstr;
  const std::string curve = folder_.path() / "curve.svg";
  const auto result = nlohmann::json::parse(
      run({"train", world_, "--out", policy_, "--curve", curve, "--effort", "0.3", "--json"}));
  EXPECT_GT(result["score"], result["greedy_score"]);
  pugi::xml_document svg;
  ASSERT_TRUE(svg.load_file(curve.c_str()));
  EXPECT_EQ(svg.select_nodes("//polyline").size(), 2 * 3);
  EXPECT_THAT(svg.child("svg").child_value("text"), HasSubstr("<A & B>"));
  run({"simulate", world_, "--policy", policy_, "--npcs", "20", "--seed", "5", "--ticks", "9"});
  EXPECT_TRUE(is_empty(test::own_cache().path()));

  EXPECT_THAT(run({"train", world_, "--out", world_}, 2), HasSubstr("part of the world"));
  EXPECT_THAT(run({"train", world_, "--out", "no/such/x"}, 1), HasSubstr("cannot write no/such/x"));
  EXPECT_THAT(run({"plan", world_, "--policy", world_}, 1), HasSubstr("is not a policy file"));
  folder_.write("world.yaml", test::market({{"wealth: 2,", "wealth: 4,"}}));
  EXPECT_THAT(run({"plan", world_, "--policy", policy_}, 1),
              testing::AllOf(HasSubstr("is stale"), HasSubstr("`townsfolk train " + world_ +
                                                              " --out '" + policy_ + "'`")));
}

TEST_F(SlowLearningCommands, APlanCanBePastedBackAndSaysWhatIsOutOfReach) {
  using testing::HasSubstr;
  const std::pair odd_role("role: poor", "role: 'poor: #1'");
  folder_.write("world.yaml", test::market({odd_role}));
  const std::string yaml = run({"plan", world_});
  EXPECT_THAT(
      yaml, HasSubstr("wealth at least 200 cannot be reached: the rules raise it by at most 140"));
  EXPECT_THAT(yaml, HasSubstr("# Nightfall on day 7: wealth "));
  const auto plan =
      nlohmann::json::parse(run({"plan", world_, "--npc", "2", "--json"}))["plans"][0];
  EXPECT_EQ(plan["days"].size(), 7);
  EXPECT_EQ(plan["shortfalls"][0]["impossible"], true);
  EXPECT_THAT(run({"plan", world_, "--npc", "Nobody"}, 1), HasSubstr("no NPC's name or id"));

  folder_.write("world.yaml", test::market({odd_role,
                                            {"days: 7,", ""},
                                            {"count: 6,", ""},
                                            {test::kWantsWealth, "schedule: 'poor: #1-0'"}}) +
                                  yaml);
  EXPECT_THAT(run({"check", world_}), HasSubstr("0 warnings"));
  const auto day = nlohmann::json::parse(run({"simulate", world_, "--for", "1d", "--json"}));
  EXPECT_GT(day["roles"][0]["activities"]["keep_stall"], 0);
  EXPECT_THAT(day["lateness"], testing::IsEmpty());
}

TEST_F(SlowLearningCommands, APlanStartsOnAnyDayAndShowsWhatIsAllowed) {
  using testing::HasSubstr;
  folder_.write("world.yaml", test::market({{"people:", test::kCalendarAndPeople},
                                            {"stall: {", "stall: {when: fair, "},
                                            {"days: 7", "days: 2"},
                                            {"effort: 0.05", "effort: 0.3"}}));
  const std::string yaml = run({"plan", world_, "--day", "9"});
  EXPECT_THAT(yaml, HasSubstr("by nightfall on day 10"));
  EXPECT_THAT(yaml, HasSubstr("# stall is not allowed on this day"));
  EXPECT_THAT(yaml, HasSubstr("# stall is allowed from 09:00 to 12:30"));
  EXPECT_THAT(yaml, HasSubstr("days: wed, go: market"));
  EXPECT_THAT(yaml, testing::Not(HasSubstr("days: tue, go: market")));
  const auto days =
      nlohmann::json::parse(run({"plan", world_, "--day", "9", "--json"}))["plans"][0]["days"];
  EXPECT_EQ(days[1]["day"], 10);
  EXPECT_THAT(days[0]["allowed"]["stall"], testing::IsEmpty());
  EXPECT_EQ(days[1]["allowed"]["stall"].size(), 1);
  EXPECT_THAT(run({"plan", world_, "--day", "0"}, 2), HasSubstr("--day"));

  folder_.write("world.yaml", test::market({{"stall: {", "stall: {days: weekend, "}}));
  EXPECT_THAT(run({"plan", world_}), HasSubstr("the rules raise it by at most 40"));
}

}  // namespace
}  // namespace townsfolk
