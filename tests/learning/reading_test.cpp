// The rules in a world file, and what is said of wrong ones.
#include <gmock/gmock.h>

#include <set>

#include "server/world/load.h"
#include "server/world/rules/goal_rules.h"
#include "tests/learning/market.h"

namespace townsfolk::world {
namespace {

using testing::HasSubstr;

LoadResult check_market(test::Edits edits) {
  const test::ScratchFolder folder;
  return load_world(folder.write("world.yaml", test::market(edits)), {.policy = {.wanted = false}});
}

TEST(GoalRules, ContradictionsAreErrors) {
  struct Mistake {
    const char* sound;
    const char* wrong;
    const char* message;
  };
  const std::vector<Mistake> mistakes = {
      {"[0, 200]", "[200, 0]", ":10:19: this range runs backwards"},
      {"[0, 200]", "[5, 5]", "two ends that differ"},
      {"value: 12", "value: 21", "'energy' goes from 0 to 20, so it can never be 21"},
      {"{energy: 2}", "{energy: 25}", "it can never be 25"},
      {"{energy: 2}", "{energy: {at_least: 9, at_most: 3}}", "nothing is at least 9 and at most 3"},
      {"{energy: 2}", "{energy: [2, 5]}", "the same for everyone"},
      {"{energy: 2}", "{enrgy: 2}", "did you mean 'energy'?"},
      {"{energy: 2}", "{wealth: 10}", "all that raises it has needs that can never be met"},
      {"at_least: 200", "at_least: 201", "it can never be 201"},
      {"at_least: 200", "atleast: 200", "did you mean 'at_least'?"},
      {"wealth: [0, 3]", "wealth: [-1, 3]", "it can never be -1"},
      {R"(open: "07:00", close: "17:00")", R"(open: "17:00", close: "07:00")",
       "closes before it opens"},
      {R"(open: "07:00", close: "17:00")", R"(open: "21:00", close: "23:00")",
       "not open that long"},
      {R"(open: "07:00", close: "17:00")", R"(open: "21:00")", "not open that long"},
      {R"(close: "17:00")", R"(close: "07:00")", "not open that long"},
      {R"(close: "17:00")", R"(close: "08:00", lasts: 2h)", "lasts 2h, and is not open that long"},
      {R"(until: "20:00")", R"(until: "06:00")", "must hold a step of 1h"},
      {"joy: -1", "joy: 0.0001", "thousandths"},
      {"go: river", "go: rivr", "did you mean 'river'?"},
      {"go: river", "days: [mon, fry], go: river", "'fry' is not a day of the week"},
      {"go: river", "days: [], go: river", "write [mon, wed]"},
      {"go: river", "when: $joi > 3, go: river", "did you mean"},
      {"go: river", "when: market_day, go: river", "market_day"},
      {"go: river", "when: $joy + 1, go: river", "a condition"},
      {"effort: 0.05", "diligence: 2", "from 0 to 1"},
      {"go: river", "go: []", "names no place"},
      {"home: house,", "", "start each day at home"},
      {"days: 7,", "schedule: [{at: noon, go: home, do: idle}],", "keep one of the two"},
      {test::kWantsWealth, "target: {}", "this target is empty"},
      {"wealth: {range: [0, 200], weight: 1}", "wealth: 0", "not an attribute with a range"},
  };
  for (const auto& [sound, wrong, message] : mistakes) {
    const LoadResult loaded = check_market({{sound, wrong}});
    EXPECT_EQ(loaded.world, nullptr) << wrong;
    EXPECT_THAT(loaded.diagnostics.text(), HasSubstr(message)) << wrong;
  }
  EXPECT_EQ(check_market({}).diagnostics.text(), "");
}

TEST(GoalRules, WhatOnlyTheGameCouldBringAboutIsAWarning) {
  const auto warning_for = [](test::Edits edits) {
    const LoadResult loaded = check_market(edits);
    EXPECT_NE(loaded.world, nullptr);
    return loaded.diagnostics.text();
  };
  EXPECT_THAT(warning_for({{"{energy: 2}", "{skill: 1}"}}),
              HasSubstr("only a tree or the director"));
  EXPECT_THAT(warning_for({{test::kWantsWealth, "target: {skill: 5}"}}),
              HasSubstr("nothing raises 'skill'"));
  EXPECT_THAT(warning_for({{"8min", "10s"}}),
              HasSubstr("cannot walk from home to 'river' in time"));
}

TEST(GoalRules, AnActivityThatIsNeverAllowedIsAWarning) {
  const auto warnings_for = [](const std::string& limit) {
    const LoadResult loaded = check_market(
        {{"people:", test::kCalendarAndPeople}, {"stall: {", "stall: {" + limit + ", "}});
    EXPECT_NE(loaded.world, nullptr);
    return loaded.diagnostics.text();
  };
  // The fair is on Wednesdays, from 09:00 to 12:30.
  for (const char* never : {"when: false", "when: fair, days: mon", "when: fair, lasts: 4h",
                            "when: fair and hour() > 12"}) {
    EXPECT_THAT(warnings_for(never),
                testing::AllOf(HasSubstr("'stall' is never allowed"),
                               HasSubstr("each activity that raises 'wealth' is never allowed")))
        << never;
  }
  for (const char* sometimes : {"days: sun", "when: fair, days: wed", "when: day() > 400",
                                "when: not $town.trade", "when: $skill > 3"}) {
    EXPECT_EQ(warnings_for(sometimes), "") << sometimes;
  }
}

TEST(GoalRules, APolicyServesAnyDaysAndAnyCondition) {
  const auto fingerprint = [](const std::string& limit) {
    return check_market({{"stall: {", "stall: {" + limit}}).world->goals->rules.fingerprint();
  };
  EXPECT_EQ(fingerprint("days: mon-sun, "), fingerprint(""));
  EXPECT_NE(fingerprint("days: mon, "), fingerprint(""));
  EXPECT_EQ(fingerprint("days: mon, "), fingerprint("when: day() > 3, "));
}

TEST(GoalRules, OpeningHoursAreCutToThePlannedDay) {
  const auto hours_of = [](const char* written) {
    const LoadResult loaded = check_market({{R"(open: "07:00", close: "17:00",)", written}});
    if (!loaded.world) return std::pair(-1, -1);
    const learning::Activity& stall = loaded.world->goals->rules.activities.at(2);
    return std::pair(6 + stall.opens / 60, 6 + stall.closes / 60);
  };
  EXPECT_EQ(hours_of(""), std::pair(6, 20));
  EXPECT_EQ(hours_of("open: 4am,"), std::pair(6, 20));
  EXPECT_EQ(hours_of("open: 4am, close: noon,"), std::pair(6, 12));
  EXPECT_EQ(hours_of("open: 10pm, close: 8am,"), std::pair(6, 8));
  EXPECT_EQ(hours_of("open: 5pm, close: 2am,"), std::pair(17, 20));
  EXPECT_EQ(hours_of("open: 5pm, close: 6am,"), std::pair(17, 20));
  EXPECT_EQ(hours_of("open: 0:00, close: 24:00,"), std::pair(6, 20));
}

TEST(GoalRules, EachNpcDrawsItsOwnStartAndTarget) {
  const auto world =
      check_market({{test::kWantsWealth, "target: {wealth: {at_least: [50, 52]}, joy: [20, 21]}"}})
          .world;
  std::set<learning::Amount> starts;
  std::set<learning::Amount> bounds;
  for (NpcId npc = 0; npc < 100; ++npc) {
    starts.insert(world->goals->draw_start(1, 0, npc)[0]);
    const learning::Bounds targets = world->goals->draw_targets(1, 0, npc);
    bounds.insert({targets.low[0], targets.low[2]});
    EXPECT_FALSE(targets.has_high(0) || targets.has_low(1));
    EXPECT_EQ(targets.low[2], targets.high[2]);
  }
  EXPECT_THAT(starts, testing::ElementsAre(0, 1000, 2000, 3000));
  EXPECT_THAT(bounds, testing::ElementsAre(20'000, 21'000, 50'000, 51'000, 52'000));
}

TEST(GoalRules, WalksGoRoundWalls) {
  const test::ScratchFolder folder;
  std::string rows;
  for (int row = 0; row < 20; ++row)
    rows += std::string(11, '.') + (row > 0 ? '@' : '.') + std::string(18, '.') + '\n';
  folder.write("wall.map", "type octile\nheight 20\nwidth 30\nmap\n" + rows);
  const LoadResult walled =
      load_world(folder.write("world.yaml", test::market({{"size: [30, 20]", "file: wall.map"}})),
                 {.policy = {.wanted = false}});
  ASSERT_NE(walled.world, nullptr) << walled.diagnostics.text();
  // 3 m to the market's edge, at 1.34 m/s and 180 game seconds a second; or some 17 m.
  EXPECT_EQ(check_market({}).world->goals->rules.walk_minutes.at(1), 10);
  EXPECT_NEAR(walled.world->goals->rules.walk_minutes.at(1), 45, 5);
}

}  // namespace
}  // namespace townsfolk::world
