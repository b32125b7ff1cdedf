// Activities that have `days` or `when`, through the real tick.
#include <gmock/gmock.h>

#include <iostream>

#include "tests/learning/market.h"
#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"
#include "tools/report/forecast.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

// The market, in which the stall has these keys too.
std::string stall_with(const std::string& keys, test::Edits edits = {}) {
  std::string text = test::market({{"people:", test::kCalendarAndPeople},
                                   {"stall: {", "stall: {" + keys + ", "},
                                   {"attributes:", "attributes:\n  licensed: false"},
                                   {"days: 7", "days: 1"}});
  for (const auto& edit : edits) EXPECT_EQ(absl::StrReplaceAll({edit}, &text), 1) << edit.first;
  return text;
}

void give_order(Scene& scene, const v1::Order& order) {
  EXPECT_EQ(scene.order(order).refusal, proto::Outcome::Refusal::kNone);
}

void set_trade(Scene& scene, bool on) { give_order(scene, orders::set_town("trade", on)); }

v1::GoalView explained_goal(const Simulation& town, proto::NpcId npc) {
  v1::Explanation explanation;
  town.explain_modules(npc, explanation);
  return explanation.goal();
}

double stall_hours(const Scene& scene) { return scene.measure("goal_steps_total", "stall"); }

double changed_plans(const Scene& scene) {
  return scene.measure("goal_plans_total", "conditions_changed");
}

TEST(SlowGoalCalendar, NobodyKeepsAStallOutsideItsHoursAndNoPlanFails) {
  using Allowed = std::function<bool(const schedule::Date&, std::int32_t)>;
  const std::vector<std::pair<std::string, Allowed>> limits = {
      {"days: [tue, thu]", [](auto& date, int) { return date.weekday == 1 || date.weekday == 3; }},
      {"when: fair",
       [](auto& date, int s) { return date.day == 3 && s >= 9 * 3600 && s <= 12 * 3600 + 1800; }},
      {"when: not rain", [](auto& date, int) { return date.weather == 0; }},
      {"when: hour() >= 13, days: mon-wed",
       [](auto& date, int s) { return date.weekday <= 2 && s >= 13 * 3600; }}};
  for (const auto& [keys, is_allowed] : limits) {
    SCOPED_TRACE(keys);
    const auto world = world_from(stall_with(keys));
    Scene scene(world);
    const auto allowed_at = [&, &allowed = is_allowed](schedule::Moment at) {
      return allowed(world->calendar.at(at).date, at.time_s());
    };
    scene.run_until("20:30", 4);
    EXPECT_GE(stall_hours(scene), 6 * 2);
    for (const Scene::NoteEntry& step : scene.notes("step_done")) {
      if (step.text("step") != "stall") continue;
      for (std::int64_t minutes = 1; minutes < 60; ++minutes) {
        ASSERT_TRUE(allowed_at({step.at.ms - minutes * 60'000}));
      }
    }
    EXPECT_EQ(changed_plans(scene), 0);
    EXPECT_EQ(scene.measure("goal_steps_missed_total"), 0);
  }
}

TEST(GoalCalendar, TheStallIsLeftInAPauseInWhichItIsNotAllowed) {
  Scene scene(stall_with("when: hour() < 9 or hour() >= 9.5",
                         {{"effort: 0.05", "effort: 0.3, variety: 0"}, {"2, energy: -2,", "2,"}}));
  scene.run_until("08:55");
  EXPECT_EQ(scene.count_doing("keep_stall"), 6);
  scene.run_until("09:15");
  EXPECT_EQ(scene.count_doing("keep_stall"), 0);
}

TEST(GoalCalendar, ATownValueStopsAnActivityAndStartsItAgain) {
  Scene scene(stall_with("when: $town.trade"));
  scene.run_until("08:50");
  const int keepers = scene.count_doing("keep_stall");
  const double hours = stall_hours(scene);
  ASSERT_GT(keepers, 0);
  set_trade(scene, true);
  EXPECT_EQ(changed_plans(scene), 0);

  set_trade(scene, false);
  scene.run_ticks(2);
  EXPECT_EQ(scene.count_doing("keep_stall"), 0);
  EXPECT_GE(scene.measure("goal_steps_cancelled_total"), keepers);
  EXPECT_EQ(scene.notes("step_cancelled").at(0).text("step"), "stall");
  EXPECT_EQ(scene.notes("planned").back().text("cause"), "conditions_changed");
  const v1::GoalView goal = explained_goal(scene.town, 0);
  EXPECT_EQ(goal.allowed(0).activity(), "stall");
  EXPECT_EQ(goal.allowed(0).when(), "$town.trade");
  EXPECT_EQ(goal.allowed(0).hours_size(), 0);
  scene.run_until("12:00");
  EXPECT_EQ(stall_hours(scene), hours);

  set_trade(scene, true);
  EXPECT_EQ(explained_goal(scene.town, 0).allowed(0).hours(0).until_s(), 17 * 3600);
  scene.run_until("17:30");
  EXPECT_GE(stall_hours(scene), hours + 6 * 2);
  EXPECT_EQ(changed_plans(scene), 2 * 6);
}

TEST(GoalCalendar, ForcedWeatherChangesThePlans) {
  Scene scene(stall_with("when: not rain", {{"rain: 1", "rain: 0.000001"}}));
  scene.run_until("08:50");
  const double hours = stall_hours(scene);
  ASSERT_GT(hours, 0);
  give_order(scene, orders::set_weather("rain"));
  scene.run_until("12:00");
  EXPECT_EQ(stall_hours(scene), hours);
  give_order(scene, orders::set_weather(""));
  scene.run_until("17:30");
  EXPECT_GE(stall_hours(scene), hours + 6 * 2);
}

TEST(GoalCalendar, AnAttributeOpensAnActivityForOneNpc) {
  Scene scene(stall_with("when: $licensed"));
  scene.run_until("10:00");
  EXPECT_EQ(stall_hours(scene), 0);
  v1::Order order;
  order.mutable_set_attributes()->set_npc_id(2);
  v1::AttributeValue& licence = *order.mutable_set_attributes()->add_attributes();
  licence.set_name("licensed");
  licence.set_flag(true);
  give_order(scene, order);
  scene.run_until("17:30");
  EXPECT_GE(stall_hours(scene), 3);
  for (const Scene::NoteEntry& step : scene.notes("step_done")) {
    EXPECT_TRUE(step.text("step") != "stall" || step.id == 2);
  }
  EXPECT_EQ(changed_plans(scene), 1);
}

TEST(GoalCalendar, ATreeMayTakeAwayWhatTheConditionAsksFor) {
  Scene scene(
      stall_with("when: not $licensed",
                 {{"do: keep_stall", "do: cheat"},
                  {"people:", "templates:\n  cheat: [{set: $licensed = true}, rest]\npeople:"}}));
  scene.run_until("17:30");
  EXPECT_EQ(scene.measure("goal_steps_cancelled_total"), 6);
  EXPECT_EQ(stall_hours(scene), 0);
}

TEST(GoalCalendar, EffectsCloseAnActivityInTheTownAsInTheForecast) {
  const auto world = world_from(stall_with("when: $wealth < 8", {{"[0, 3]", "0"}}));
  Scene scene(world);
  scene.run_until("20:30");
  for (proto::NpcId npc = 0; npc < 6; ++npc) {
    EXPECT_EQ(explained_goal(scene.town, npc).attributes(0).value(), 8);
    EXPECT_EQ(report::Forecast(*world, npc).days[0].nightfall.attributes[0], 8 * learning::kUnit);
  }
}

TEST(GoalCalendar, AReloadThatChangesTheDaysChangesThePlans) {
  const auto first = world_from(stall_with("days: mon"));
  Scene scene(first);
  scene.run_until("08:30");
  const auto goal_after = [&](const std::string& keys) {
    Simulation town(world_from(stall_with(keys), {}, first), {.threads = 1}, scene.town);
    town.tick();
    return explained_goal(town, 0);
  };
  EXPECT_EQ(goal_after("days: mon-tue").planned_because(), "it came to town");
  const v1::GoalView closed = goal_after("days: tue");
  EXPECT_EQ(closed.planned_because(), "the hours of an activity had changed");
  for (const auto& stretch : closed.plan()) EXPECT_NE(stretch.activity(), "stall");
}

// So many NPCs take several ticks to hear of a change.
TEST(SlowGoalCalendar, ARestoredTownAndAnyThreadCountGiveTheSameDays) {
  const auto world = world_from(stall_with(
      "when: $town.trade and not rain and hour() > 7 and $joy >= 0", {{"count: 6", "count: 60"}}));
  const auto hash_on = [&](int threads) {
    Scene scene(world, {.threads = threads});
    scene.run_until("09:30");
    set_trade(scene, false);
    EXPECT_EQ(first_difference(world, scene.town, {.ticks = 30, .every_ticks = 2}), "");
    set_trade(scene, true);
    EXPECT_EQ(first_difference(world, scene.town, {.ticks = 900, .every_ticks = 61}), "");
    EXPECT_GE(changed_plans(scene), 60);
    return scene.town.state_hash();
  };
  EXPECT_EQ(hash_on(1), hash_on(3));
}

// Weaving earns nothing, and cloth sells only on one day of the week.
TEST(SlowGoalCalendar, TheyMakeGoodsForAMarketDayThatIsComingAndNotOtherwise) {
  test::own_cache();
  const auto world = world_from(R"(
map: {size: [30, 20]}
places:
  - {name: house, at: [8, 10], radius: 1.5, indoors: true}
  - {name: market, at: [14, 10], radius: 3}
calendar: {occasions: {market_day: {every: 7d, first: 3}}}
attributes:
  wealth: {range: [0, 300]}
  cloth: {range: [0, 20]}
planning: {from: "08:00", until: "18:00"}
activities:
  sweep: {go: market, do: stroll, effects: {wealth: 2}}
  weave: {go: home, do: idle, effects: {cloth: 1}}
  sell: {go: market, do: keep_stall, when: market_day, lasts: 30min, needs: {cloth: 1},
         effects: {cloth: -1, wealth: 10}}
people: [{role: weaver, home: house, days: 3, target: {wealth: {at_least: 300}}}]
)");
  const report::Forecast before_market(*world, 0, 1);
  const report::Forecast after_market(*world, 0, 4);
  const auto amount = [](const report::Forecast& forecast, int day, int attribute) {
    return learning::to_value(forecast.days[day].nightfall.attributes[attribute]);
  };
  std::cout << "wealth " << amount(before_market, 2, 0) << " with a market day, and "
            << amount(after_market, 2, 0) << " without\n";
  EXPECT_GE(amount(before_market, 1, 1), 14);
  EXPECT_GE(amount(before_market, 2, 0), 170);
  EXPECT_LE(amount(after_market, 2, 1), 2);
  EXPECT_GE(amount(after_market, 2, 0), 50);
}

TEST(GoalCalendar, OneWhoIsOverriddenOrAbsentEarnsNothing) {
  const std::vector<std::pair<absl::string_view, absl::string_view>> ways = {
      {"people:",
       "overrides: [{name: strike, when: not $town.trade, go: market, do: idle, force: true}]\n"
       "people:"},
      {"role: poor,", "role: poor, present: $town.trade,"}};
  for (const auto& way : ways) {
    SCOPED_TRACE(way.second);
    Scene scene(stall_with("days: mon", {way}));
    scene.run_until("08:05");
    set_trade(scene, false);
    scene.run_until("09:05");
    const double steps = scene.measure("goal_steps_total");
    EXPECT_LE(stall_hours(scene), 6);
    scene.run_until("13:00");
    EXPECT_EQ(scene.measure("goal_steps_total"), steps);
    EXPECT_GT(scene.measure("goal_steps_missed_total"), 0);
    const double hours = stall_hours(scene);
    set_trade(scene, true);
    scene.run_until("17:30");
    EXPECT_GE(stall_hours(scene), hours + 6);
  }
}

}  // namespace
}  // namespace townsfolk::sim
