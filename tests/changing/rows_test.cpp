#include <set>

#include "tests/changing/worlds.h"

namespace townsfolk::sim {
namespace {

std::string world_with_rows(const std::string& rows, int count = 1) {
  return kSmallGround + R"(
calendar:
  occasions: {market_day: {every: 2d, first: 2}}
  weather: {chances: {clear: 1}, fixed: [{day: 3, weather: rain}]}
town: {open: false}
attributes: {purse: 0}
templates: {shop: [rest]}
people:
  - {role: r, home: house, start: {purse: 5}, count: )" +
         std::to_string(count) + ", schedule: [" + rows + "]}\n";
}

TEST(Rows, OneWhoseConditionIsFalseLetsTheRowBeforeGoOn) {
  Scene scene(world_with_rows(R"({at: "06:00", go: green, do: idle},
      {at: "08:00", when: market_day and $purse > 0, go: market, do: shop},
      {at: "10:00", go: home, do: sleep})"));
  scene.run_until("09:00");
  EXPECT_EQ(scene.town.explain(0).status, "idle at green");
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kActivityStarted, "idle").size(), 1U);
  EXPECT_EQ(scene.notes("row_skipped").at(0).text("when"), "market_day and $purse > 0");
  EXPECT_EQ(scene.measure("rows_skipped_total"), 1);
  const Explanation::Row skipped = scene.town.explain(0).today.at(2);
  EXPECT_TRUE(skipped.skipped);
  EXPECT_EQ(scene.town.explain(0).today.at(1).until_s, 10 * 3600);

  scene.set_clock("07:50", 2);
  scene.run_until("09:00", 2);
  const Explanation shopping = scene.town.explain(0);
  EXPECT_EQ(shopping.status, "shop at market");
  EXPECT_TRUE(shopping.today.at(2).current);
  EXPECT_EQ(shopping.today.at(2).when, "market_day and $purse > 0");
  EXPECT_THAT(shopping.decisions,
              testing::Contains(testing::Field(&Explanation::Decision::text,
                                               HasSubstr("as `market_day and $purse > 0` holds"))));
}

TEST(Rows, OfThoseThatShareATimeTheFirstTrueOneWinsAtItsOwnTime) {
  const auto world = world_from(world_with_rows(R"({at: "06:00", go: home, do: sleep},
      {at: "08:00", when: rain, go: forge, do: idle},
      {at: "08:00", when: market_day or rain, spread: 2h, go: market, do: shop},
      {at: "08:00", go: green, do: idle})",
                                                4));
  const auto at_place = [&](int day, const std::string& time, const std::string& place) {
    Scene scene(world, {.threads = 1, .start_day = day});
    scene.run_until(time, day);
    return count_with_status(scene.town, place);
  };
  EXPECT_EQ(at_place(1, "08:01", "green"), 4);
  EXPECT_LT(at_place(2, "08:01", "market"), 4);
  EXPECT_EQ(at_place(2, "08:01", "green"), 0);
  EXPECT_EQ(at_place(2, "10:01", "market"), 4);
  EXPECT_EQ(at_place(3, "08:01", "forge"), 4);
  EXPECT_THAT(problems_of(world_with_rows(R"({at: "08:00", go: green, do: idle},
      {at: "08:00", when: rain, go: home, do: idle})")),
              HasSubstr("put the one that has a 'when' first"));
}

TEST(Rows, AJumpTestsEachConditionAtItsRowsTime) {
  Scene scene(world_with_rows(R"({at: "06:00", go: green, do: idle},
      {at: "23:00", when: market_day, go: market, do: shop})"));
  scene.set_clock("02:00", 3);
  EXPECT_EQ(scene.town.explain(0).status, "shop at market");
  scene.set_clock("02:00", 4);
  EXPECT_EQ(scene.town.explain(0).status, "idle at green");
}

TEST(Rows, JitterIsDrawnAgainEachDayAndSpreadIsNot) {
  const auto times_of = [](const std::string& delay) {
    const auto world = world_from(world_with_rows(
        R"({at: "06:00", go: home, do: sleep}, {at: "08:00", go: green, do: idle, )" + delay +
        "}"));
    std::set<std::int32_t> times_s;
    for (int day = 1; day <= 12; ++day) {
      const Simulation town(world, {.threads = 1, .start_day = day});
      times_s.insert(town.explain(0).today.back().from_s - 8 * 3600);
    }
    return times_s;
  };
  EXPECT_EQ(times_of("spread: 1h").size(), 1U);
  EXPECT_THAT(times_of("jitter: 20min"), AllOf(testing::SizeIs(testing::Ge(11)),
                                               Each(AllOf(testing::Ge(0), testing::Lt(1200)))));
}

TEST(Rows, OneOfIsDrawnEachDayByWeightAmongThoseThatHold) {
  Scene scene(world_with_rows(R"({at: "06:00", do: idle, one_of: [{go: market, weight: 3},
      {go: green}, {go: home, weight: 4, when: rain}]})",
                              400));
  EXPECT_NEAR(count_with_status(scene.town, "market"), 300, 30);
  EXPECT_EQ(count_with_status(scene.town, "house"), 0);
  std::vector<std::string> first_day;
  first_day.reserve(400);
  for (proto::NpcId npc = 0; npc < 400; ++npc) first_day.push_back(scene.town.explain(npc).status);
  scene.set_clock("07:00", 2);
  int changed = 0;
  for (proto::NpcId npc = 0; npc < 400; ++npc) {
    changed += scene.town.explain(npc).status != first_day[npc] ? 1 : 0;
  }
  EXPECT_NEAR(changed, 150, 35);
  scene.set_clock("07:00", 3);
  EXPECT_NEAR(count_with_status(scene.town, "house"), 200, 35);
}

TEST(Rows, IfFullSkipNeverWaitsEvenWhenAllComeAtOnce) {
  const std::string rows = R"({at: "06:00", go: market, do: idle},
      {at: "08:00", go: porch, do: idle, if_full: skip},
      {at: "10:00", do: idle, one_of: [{go: forge, weight: 1000, if_full: skip}, {go: green}]})";
  Scene scene(world_with_rows(rows, 20));
  scene.run_until("09:00");
  EXPECT_EQ(count_with_status(scene.town, "idle at porch"), 3);
  EXPECT_EQ(count_with_status(scene.town, "idle at market"), 17);
  // Those who stayed were not disturbed.
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kActivityEnded).size(), 3U);
  scene.run_until("11:00");
  EXPECT_EQ(count_with_status(scene.town, "at forge"), 4);
  EXPECT_EQ(count_with_status(scene.town, "at green"), 16);
  scene.set_clock("09:00", 2);
  EXPECT_EQ(count_with_status(scene.town, "idle at porch"), 3);
  EXPECT_EQ(count_with_status(scene.town, "idle at market"), 17);
  EXPECT_THAT(scene.entries(TraceEvent::Kind::kWaitingStarted), IsEmpty());
  scene.town.check_invariants();
}

TEST(Rows, ArriveByIsKeptPastASkippedRowAndAfterALateChange) {
  Scene scene(world_with_rows(R"({at: "06:00", go: porch, do: idle},
      {at: "07:58", when: rain, go: home, do: idle},
      {arrive_by: "08:00", go: green, do: idle},
      {arrive_by: "11:00", when: $town.open, go: porch, do: shop})"));
  scene.run_until("09:00");
  scene.order(orders::set_town("open", true));
  scene.run_until("11:01");
  const auto started = scene.entries(TraceEvent::Kind::kActivityStarted);
  ASSERT_EQ(started.size(), 3U);
  EXPECT_THAT(started, Each(testing::Field(&Scene::Entry::late_s, 0)));
  EXPECT_GT(started[1].at, moment("07:50"));
}

TEST(Rows, AReloadKeepsTheChosenRowUnlessTheScheduleIsEdited) {
  const std::string text = world_with_rows(R"({at: "05:00", go: green, do: idle},
      {at: "06:00", when: $purse > 0, go: market, do: shop})");
  const auto world = world_from(text);
  Scene scene(world);
  scene.order(orders::set_number(0, "purse", 0));
  const Simulation kept(world_from(text + "name: Other", {}, world), {.threads = 1}, scene.town);
  EXPECT_EQ(kept.explain(0).status, "shop at market");
  const Simulation edited(world_from(absl::StrReplaceAll(text, {{"> 0", "> 1"}}), {}, world),
                          {.threads = 1}, scene.town);
  EXPECT_THAT(edited.explain(0).status, HasSubstr("green"));
}

TEST(Rows, AConditionWithNoValueCountsAsFalseAndIsReported) {
  Scene scene(world_with_rows(R"({at: "06:00", go: green, do: idle},
      {at: "07:01", when: 1 / ($purse - 5) > 0, go: market, do: shop})"));
  scene.run_until("07:05");
  EXPECT_EQ(scene.town.explain(0).status, "idle at green");
  EXPECT_EQ(scene.notes("condition_failed").size(), 1U);
}

TEST(Rows, MistakesGiveTheLineAndTheRemedy) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"go: green, do: idle, when: markt_day", "did you mean 'market_day'?"},
      {"go: green, do: idle, when: $purse",
       "a condition takes true or false, and this is a number"},
      {"go: green, do: idle, when: $purse = 1", "compare with '=='"},
      {R"(go: green, do: idle, when: 'say("x")')", "'say' is an action"},
      {"go: green, do: idle, if_full: leave", "use one of 'wait', 'skip'"},
      {"one_of: [{go: green}]", "'do' is missing"},
      {"do: idle, one_of: [{go: green, weight: 0}]", "no alternative has a chance"},
      {"go: green, do: idle, when: rain", "add a row with no 'when'"}};
  for (const auto& [keys, remedy] : mistakes) {
    EXPECT_THAT(problems_of(world_with_rows("{at: noon, " + keys + "}")),
                AllOf(testing::StartsWith("world.yaml:18:"), HasSubstr(remedy)));
  }
}

TEST(GoingIndoors, ATreeAndAnErrandBothEndInside) {
  Scene scene(kSmallGround + R"(
templates: {curfew: [go: home, run: sleep], hide: [go_indoors], nap: [go: green, run: sleep],
            bedtime: [errand: bed, rest]}
minds: {roles: {b: {faculties: [motives]}}, errands: {bed: {go: home, do: sleep, for: 1h}}}
people:
  - {role: a, home: house, schedule: [{at: 7:00, go: market, do: curfew}, {at: 9:00, go: green, do: idle}]}
  - {role: b, home: house, schedule: [{at: 7:00, go: market, do: bedtime}]}
  - {role: a, schedule: [{at: 7:00, go: market, do: hide}]}
  - {role: a, schedule: [{at: 7:00, go: market, do: nap}]}
)");
  scene.run_until("08:00");
  const Simulation reloaded(
      std::shared_ptr<const world::World>(std::shared_ptr<void>(), &scene.town.world()),
      {.threads = 1}, scene.town);
  for (const Simulation* town : {static_cast<const Simulation*>(&scene.town), &reloaded}) {
    for (const proto::NpcId npc : {0, 1, 2}) EXPECT_TRUE(town->explain(npc).indoors) << npc;
    EXPECT_EQ(town->explain(0).status, "curfew at " + town->explain(0).home + ", indoors");
  }
  EXPECT_LT(nav::distance_between(*scene.position(3), {32, 0, 32}), 4.5);
  scene.run_until("09:45");
  EXPECT_EQ(scene.town.explain(0).status, "idle at green");
  scene.town.check_invariants();
}

}  // namespace
}  // namespace townsfolk::sim
