// NPCs who live by goals, through the real tick.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <variant>

#include "tests/learning/market.h"
#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"
#include "tools/report/forecast.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

using Refusal = proto::Outcome::Refusal;
using test::kWantsWealth;
using test::market;

constexpr std::pair<const char*, const char*> kFullEffort = {"effort: 0.05", "effort: 1"};

struct Wanted {
  const char* attribute;
  std::optional<double> at_least;
  std::optional<double> at_most;
};

proto::Outcome give_goal(Scene& scene, proto::NpcId npc, const std::vector<Wanted>& targets,
                         int days = 0) {
  v1::Order order;
  v1::SetGoal& goal = *order.mutable_set_goal();
  goal.set_npc_id(npc);
  goal.set_days(days);
  for (const auto& [attribute, at_least, at_most] : targets) {
    v1::GoalTarget& target = *goal.add_targets();
    target.set_attribute(attribute);
    if (at_least) target.set_at_least(*at_least);
    if (at_most) target.set_at_most(*at_most);
  }
  return scene.order(order);
}

// With no activity, it gets its entry's schedule back.
void give_schedule(Scene& scene, proto::NpcId npc, const std::string& activity) {
  v1::Order order;
  order.mutable_set_schedule()->set_npc_id(npc);
  if (!activity.empty()) {
    v1::SetSchedule::Row& row = *order.mutable_set_schedule()->add_rows();
    row.set_at("noon");
    row.set_go("guild");
    row.set_activity(activity);
  }
  EXPECT_EQ(scene.order(order).refusal, Refusal::kNone);
}

void replace_npc(Scene& scene, proto::NpcId npc) {
  v1::Order order;
  order.mutable_remove_npc()->set_npc_id(npc);
  EXPECT_EQ(scene.order(order).refusal, Refusal::kNone);
  order.mutable_spawn_npc()->set_like("poor");
  EXPECT_EQ(scene.order(order).refusal, Refusal::kNone);
}

v1::GoalView goal_of(const Scene& scene, proto::NpcId npc) {
  v1::Explanation explanation;
  scene.town.explain_modules(npc, explanation);
  return explanation.goal();
}

double wealth_of(const Scene& scene, proto::NpcId npc) {
  return goal_of(scene, npc).attributes(0).value();
}

struct Week {
  double stalls;
  double strolls;
  double wealth = 0;
};

// Means for each NPC.
Week live_a_week(const std::string& text) {
  Scene scene(text);
  scene.run_until("20:30", 7);
  Week week{scene.measure("goal_steps_total", "stall") / 6,
            scene.measure("goal_steps_total", "stroll") / 6};
  for (proto::NpcId npc = 0; npc < 6; ++npc) week.wealth += wealth_of(scene, npc) / 6;
  EXPECT_EQ(scene.measure("goal_steps_missed_total"), 0);
  std::cout << week.stalls << " hours at a stall, " << week.strolls << " strolling, wealth "
            << week.wealth << '\n';
  return week;
}

TEST(SlowGoals, ThoseWhoWantWealthKeepStallsAndThoseWhoWantJoyStroll) {
  const Week rich = live_a_week(market({kFullEffort}));
  const Week glad =
      live_a_week(market({kFullEffort, {kWantsWealth, "target: {joy: {at_least: 100}}"}}));
  EXPECT_GT(rich.stalls, glad.stalls + 40);
  EXPECT_LT(rich.strolls + 40, glad.strolls);
  EXPECT_GT(rich.wealth, glad.wealth + 80);
}

TEST(SlowGoals, DoublingTheStallsPayChangesTheirDays) {
  const std::pair both(kWantsWealth, "target: {wealth: {at_least: 200}, joy: {at_least: 100}}");
  const std::pair dearer("[0, 200], weight: 1", "[0, 200], weight: 2.5");
  const Week before = live_a_week(market({kFullEffort, both, dearer}));
  const Week after = live_a_week(market({kFullEffort, both, dearer, {"wealth: 2,", "wealth: 4,"}}));
  // Fewer hours now make them as rich as they want to be, which leaves time for joy.
  EXPECT_LT(after.stalls + 5, before.stalls);
  EXPECT_GT(after.strolls, before.strolls + 8);
  EXPECT_GT(after.wealth, before.wealth + 50);
}

TEST(SlowGoals, TheyStudyFirstWhereThatPaysInTime) {
  const std::pair guild(
      "people:",
      R"(  study: {go: guild, do: idle, open: "08:00", close: "16:00", effects: {skill: 1, energy: -1}}
  craft: {go: guild, do: keep_stall, needs: {skill: 10, energy: 2}, effects: {wealth: 5, energy: -2}}
people:
  - {role: hasty, home: house, days: 1, target: {wealth: {at_least: 200}}})");
  Scene scene(market({kFullEffort, guild}));
  scene.run_until("20:30", 7);
  std::map<proto::NpcId, std::map<std::string, std::vector<std::int64_t>>> days;
  for (const Scene::NoteEntry& step : scene.notes("step_done")) {
    days[step.id][step.text("step")].push_back(step.at.day());
  }
  EXPECT_LT(days[0]["study"].size(), 10);
  for (proto::NpcId npc = 1; npc <= 6; ++npc) {
    ASSERT_GE(days[npc]["study"].size(), 10);
    EXPECT_EQ(days[npc]["study"].front(), 1);
    EXPECT_LE(days[npc]["study"][9], 3);
    EXPECT_GT(days[npc]["craft"].size(), 20);
    EXPECT_GT(wealth_of(scene, npc), 1.4 * wealth_of(scene, 0));
  }
  std::cout << "wealth " << wealth_of(scene, 1) << ", and " << wealth_of(scene, 0)
            << " for one who looks a day ahead\n";
}

TEST(SlowGoals, TheTownLivesWhatPlanForetellsAndEqualsDiffer) {
  const auto world =
      world_from(market({kFullEffort,
                         {"[0, 3]", "0"},
                         {"days: 7", "days: 2"},
                         {kWantsWealth, "target: {wealth: {at_least: 14}, joy: {at_least: 20}}"}}));
  Scene scene(world);
  scene.run_until("20:30", 2);
  std::set<std::vector<int>> first_days;
  for (proto::NpcId npc = 0; npc < 6; ++npc) {
    const report::Forecast forecast(*world, npc);
    EXPECT_THAT(forecast.shortfalls, testing::IsEmpty());
    const v1::GoalView goal = goal_of(scene, npc);
    for (int i = 0; i < 4; ++i) {
      ASSERT_EQ(goal.attributes(i).history_size(), 3);
      for (int day = 1; day <= 2; ++day) {
        EXPECT_EQ(goal.attributes(i).history(day),
                  learning::to_value(forecast.days[day - 1].nightfall.attributes[i]));
      }
    }
    std::vector<int> activities;
    for (const learning::Step& step : forecast.days[0].steps) activities.push_back(step.activity);
    first_days.insert(activities);
  }
  EXPECT_GE(first_days.size(), 4);
  std::set<proto::Tick> planning_ticks;
  for (const Scene::NoteEntry& plan : scene.notes("planned")) {
    if (plan.text("cause") == "new_day" && plan.at < moment("06:00", 2))
      planning_ticks.insert(plan.tick);
  }
  EXPECT_EQ(planning_ticks.size(), 6);
}

TEST(SlowGoals, TheHashIsTheSameAtAnyThreadCountAndVectorWidth) {
  const auto world =
      world_from(market({{"count: 6", "count: 40"},
                         {"8min", "2min"},
                         {"[14, 10], radius: 3", "[14, 10], radius: 3, capacity: 9"}}));
  const auto hash_on = [&](int threads) {
    Scene scene(world, {.threads = threads});
    scene.run_until("10:00", 2);
    EXPECT_GT(scene.measure("goal_plans_total", "place_full"), 0);
    return scene.town.state_hash();
  };
  const std::uint64_t expected = hash_on(1);
  EXPECT_EQ(hash_on(4), expected);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(hash_on(1), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Goals, AFullPlaceSendsThemElsewhereAndPaysOnlyWhoIsThere) {
  Scene scene(market({{"[14, 10], radius: 3", "[14, 10], radius: 3, capacity: 2"}}));
  scene.on_tick = [&](const proto::Changes& /*changes*/) {
    ASSERT_EQ(scene.town.counters().waiting_for_room, 0);
  };
  scene.run_until("10:30");
  EXPECT_GE(scene.measure("goal_plans_total", "place_full"), 4);
  EXPECT_GT(scene.measure("goal_steps_total", "stall"), 0);
  EXPECT_LE(scene.measure("goal_steps_total", "stall"), 2 * 3);
}

TEST(SlowGoals, AShowThatCatchesThemOnTheWayCountsIfItIsWithinTheirPlace) {
  Scene scene(market({{"[18, 16], radius: 3}", R"([24, 14], radius: 5}
  - {name: stage, at: [24, 14], slots: {ring: 8, radius: 2},
     event: {when: dance, reach: 25, invite: watch, willingness: 1}})"},
                      {"effort: 0.05", "effort: 0.2"},
                      {kWantsWealth, R"(target: {joy: {at_least: 100}}}
  - {role: dancer, schedule: [{at: noon, go: stage, do: dance}])"}}));
  scene.run_until("10:00");
  EXPECT_GE(scene.count_doing("watch"), 5);
  EXPECT_EQ(scene.measure("goal_steps_missed_total"), 0);
  EXPECT_GE(scene.measure("goal_steps_total", "stroll"), 6 * 2);
}

TEST(Goals, OneWhoIsHeldEarnsNothing) {
  Scene scene(market());
  const double before = wealth_of(scene, 0);
  v1::Order hold;
  hold.mutable_hold_npc()->set_lease_s(600);
  ASSERT_EQ(scene.order(hold).refusal, Refusal::kNone);
  scene.run_until("12:00");
  EXPECT_EQ(wealth_of(scene, 0), before);
  EXPECT_GT(wealth_of(scene, 1), 3);
  EXPECT_GT(scene.measure("goal_steps_missed_total"), 0);
}

TEST(Goals, TheDirectorGivesGoalsAndTakesThemAway) {
  Scene scene(market(
      {{"people:",
        "people:\n  - {role: guard, home: house, schedule: [{at: noon, go: guild, do: idle}]}"}}));
  scene.run_until("08:00");
  const std::uint64_t plans = scene.notes("planned").size();
  const std::vector<std::vector<Wanted>> mistakes = {{{"joy"}},
                                                     {{"joy", 101}},
                                                     {{"joy", {}, NAN}},
                                                     {{"joy", 9, 8}},
                                                     {{"joy", 9}, {"joy", {}, 10}}};
  for (const std::vector<Wanted>& targets : mistakes) {
    EXPECT_EQ(give_goal(scene, 1, targets).refusal, Refusal::kBadValue);
  }
  EXPECT_THAT(give_goal(scene, 0, {{"joi", 1}}).detail, testing::HasSubstr("did you mean 'joy'?"));
  EXPECT_EQ(give_goal(scene, 99, {}).refusal, Refusal::kNotFound);
  EXPECT_EQ(scene.notes("planned").size(), plans);

  give_goal(scene, 0, {{"joy", 90}}, 3);
  EXPECT_EQ(scene.notes("planned").back().text("cause"), "new_goal");
  EXPECT_EQ(goal_of(scene, 0).days_left(), 3);
  scene.run_until("13:00");
  EXPECT_GT(goal_of(scene, 0).attributes(2).value(), 10);

  give_goal(scene, 0, {});
  give_schedule(scene, 1, "dance");
  scene.run_until("15:00");
  EXPECT_EQ(scene.activity(0), "idle");
  EXPECT_EQ(scene.activity(1), "dance");
  EXPECT_EQ(scene.measure("goal_npcs"), 5);
  give_schedule(scene, 1, "");
  replace_npc(scene, 2);
  EXPECT_EQ(scene.measure("goal_npcs"), 6);
  EXPECT_EQ(goal_of(scene, proto::kFirstSpawnedId).planned_because(), "it came to town");
}

TEST(Goals, TreesAndTheDirectorShareTheAttributes) {
  Scene scene(market({{"people:", "templates:\n  squander: [{set: $energy = 0}, rest]\npeople:"},
                      {"do: keep_stall", "do: squander"}}));
  v1::Order gift;
  v1::AttributeValue& wealth = *gift.mutable_set_attributes()->add_attributes();
  wealth.set_name("wealth");
  wealth.set_number(5000);
  scene.order(gift);
  EXPECT_EQ(wealth_of(scene, 0), 200);
  EXPECT_EQ(scene.notes("planned").back().text("cause"), "attributes_changed");
  scene.run_until("11:00");
  // The tree takes the energy that the next hour needs, so they have to think again.
  EXPECT_GE(scene.measure("goal_plans_total", "attributes_changed"), 1 + 5);
}

TEST(Goals, TheDirectorMaySetACreaturesAttributes) {
  Scene scene(market() + R"(
habitats: [{name: pool, at: [24, 14], radius: 3}]
species: [{name: minnow, lives_in: water, count: 3, lifespan: 100d}]
)");
  v1::Order gift;
  gift.mutable_set_attributes()->set_npc_id(proto::kFirstSpawnedId);
  v1::AttributeValue& wealth = *gift.mutable_set_attributes()->add_attributes();
  wealth.set_name("wealth");
  wealth.set_number(5);
  EXPECT_EQ(scene.order(gift).refusal, Refusal::kNone);
  EXPECT_EQ(scene.measure("goal_plans_total", "attributes_changed"), 0);
}

TEST(Goals, SettingTheClockPaysNothingAndPlansAgain) {
  Scene scene(market());
  scene.run_until("08:10");
  const double wealth = wealth_of(scene, 0);
  scene.set_clock("12:00", 8);
  EXPECT_EQ(scene.measure("goal_plans_total", "clock_set"), 6);
  EXPECT_EQ(wealth_of(scene, 0), wealth);
  scene.run_until("14:00", 8);
  scene.set_clock("14:04", 8);
  scene.run_until("17:30", 8);
  EXPECT_EQ(scene.measure("goal_plans_total", "clock_set"), 6);
  EXPECT_GT(wealth_of(scene, 0), wealth);
  EXPECT_EQ(scene.measure("goal_steps_missed_total"), 0);
}

TEST(Goals, AReloadKeepsAttributesGoalsAndWhatPlansItCan) {
  const auto first = world_from(market());
  Scene scene(first);
  scene.run_until("09:30");
  give_schedule(scene, 1, "dance");
  give_goal(scene, 1, {{"joy", 90}}, 2);
  const auto goal_after = [&](test::Edits edits, proto::NpcId npc) {
    Simulation town(world_from(market(edits), {}, first), {.threads = 1}, scene.town);
    town.tick();
    v1::Explanation explanation;
    town.explain_modules(npc, explanation);
    EXPECT_EQ(town.explain(npc).schedule, "planned");
    return explanation.goal();
  };
  EXPECT_EQ(goal_after({{"role: poor", "role: poor, speed: 1.34"}}, 0).SerializeAsString(),
            goal_of(scene, 0).SerializeAsString());
  const std::pair reordered("attributes:", "attributes:\n  luck: {range: [1, 9], value: 4}");
  const v1::GoalView moved = goal_after({reordered}, 0);
  EXPECT_EQ(moved.planned_because(), "the world was reloaded");
  EXPECT_EQ(moved.attributes(0).value(), 4);
  EXPECT_EQ(moved.attributes(1).value(), wealth_of(scene, 0));
  EXPECT_EQ(goal_after({reordered}, 1).attributes(3).at_least(), 90);
  EXPECT_EQ(goal_after({{"at_least: 200", "at_least: 50"}}, 0).attributes(0).at_least(), 50);
}

TEST(Goals, AReloadThatAddsAnAttributeKeepsDrawnTargetsAndTheDaysSpent) {
  const std::pair drawn("at_least: 200", "at_least: [100, 200]");
  const auto first = world_from(market({drawn}));
  Scene scene(first);
  scene.run_until("20:30");
  const std::pair added("attributes:", "attributes:\n  luck: {range: [1, 9]}");
  const Simulation town(world_from(market({drawn, added}), {}, first), {.threads = 1}, scene.town);
  for (proto::NpcId npc = 0; npc < 6; ++npc) {
    v1::Explanation after;
    town.explain_modules(npc, after);
    EXPECT_EQ(after.goal().days_left(), 6);
    EXPECT_EQ(after.goal().attributes(1).at_least(), goal_of(scene, npc).attributes(0).at_least());
    EXPECT_EQ(after.goal().attributes(1).history(1), goal_of(scene, npc).attributes(0).history(1));
  }
}

TEST(Goals, AReloadWithoutGoalsDropsThePlansAndItsUndoBringsBackTheAttributes) {
  const std::string text = market();
  const auto first = world_from(text);
  const auto scene = std::make_shared<Scene>(first);
  scene->run_until("13:00");
  ASSERT_GT(wealth_of(*scene, 0), 3);

  const auto plain = world_from(text.substr(0, text.find("attributes:")) + R"(
schedules: {loafer: [{at: noon, go: guild, do: idle}]}
people: [{role: poor, count: 6, home: house, schedule: loafer}]
)",
                                {}, first);
  const Simulation meanwhile(plain, {.threads = 1}, scene->town);
  EXPECT_EQ(meanwhile.explain(0).schedule, "loafer");

  const auto undone = world_from(text, {}, plain, {world::inventory_of(*first)});
  const EarlierTown earlier{
      {scene, &scene->town},
      world::find_recovery(*world::inventory_of(*first), std::vector{world::inventory_of(*plain)},
                           *world::inventory_of(*undone))};
  const Simulation after(undone, {.threads = 1}, meanwhile, {&earlier, 1});
  v1::Explanation explanation;
  after.explain_modules(0, explanation);
  EXPECT_EQ(explanation.goal().attributes(0).value(), wealth_of(*scene, 0));
}

TEST(Goals, AGivenScheduleStillReplacesTheGoalAfterAReload) {
  const auto first = world_from(market());
  Scene scene(first);
  give_schedule(scene, 1, "dance");
  Simulation town(world_from(market(), {}, first), {.threads = 1}, scene.town);
  town.tick();
  EXPECT_EQ(town.explain(0).schedule, "planned");
  EXPECT_EQ(town.explain(1).schedule, "from the game");
}

TEST(SlowGoals, ARestoredTownLivesTheSameDays) {
  const auto world =
      world_from(market({{"count: 6", "count: 600"},
                         {"8min", "1min"},
                         {"[14, 10], radius: 3", "[12, 10], radius: 3, capacity: 4"}}));
  Scene scene(world);
  give_goal(scene, 1, {{"joy", 20, 60}}, 2);
  give_schedule(scene, 2, "dance");
  replace_npc(scene, 3);
  scene.set_clock("09:00", 3);
  ASSERT_GT(scene.measure("goal_plans_waiting"), 0);
  EXPECT_EQ(first_difference(world, scene.town, {.ticks = 1500, .every_ticks = 41}), "");
  EXPECT_GT(scene.measure("goal_plans_total", "place_full"), 0);
  EXPECT_GT(scene.measure("goal_plans_total", "new_day"), 0);
  EXPECT_GT(scene.measure("goal_steps_total", "stall"), 0);
}

TEST(Goals, AForgedSaveIsRefusedOrRuns) {
  const auto world = world_from(market());
  Scene scene(world);
  scene.run_until("09:30");
  const std::vector<std::byte> save = save_of(scene.town);
  // The faculties come last, and goals are most of that.
  EXPECT_GT(count_refused_forgeries(world, save, 100, 1, save.size() - 900), 20);
}

TEST(Goals, ARecordHasTheTargetAndTheValues) {
  const Scene scene(market({{"count: 6,", ""}, {"[0, 3]", "2"}}));
  std::map<std::string, double> numbers;
  scene.town.visit_records([&](const NpcRecord& record) {
    for (const auto& [kind, name, value] : record.attributes) {
      numbers[std::string(kind) + " " + std::string(name)] = std::get<double>(value);
    }
  });
  EXPECT_EQ(numbers["goal_at_least wealth"], 200);
  EXPECT_EQ(numbers["tree wealth"], 2);
}

// Thousandths must come through the trees' attributes unharmed.
TEST(SlowGoals, TheHarbourLivesWhatPlanForetells) {
  test::own_cache();
  const auto world =
      world_from(absl::StrReplaceAll(test::read_file("examples/harbour/world.yaml"),
                                     {{"planning: {", "planning: {effort: 0.05, "}}));
  Scene scene(world);
  scene.run_until("21:10");
  EXPECT_EQ(scene.measure("goal_steps_missed_total"), 0);
  for (proto::NpcId npc = 0; npc < world->npc_count(); ++npc) {
    const learning::Amounts foretold = report::Forecast(*world, npc).days[0].nightfall.attributes;
    const v1::GoalView goal = goal_of(scene, npc);
    for (int i = 0; i < goal.attributes_size(); ++i) {
      EXPECT_EQ(goal.attributes(i).history(1), learning::to_value(foretold[i])) << npc;
    }
  }
}

}  // namespace
}  // namespace townsfolk::sim
