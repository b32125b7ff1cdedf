// What NPCs do once their targets are met.
#include <gmock/gmock.h>

#include <iostream>
#include <map>

#include "tests/learning/market.h"
#include "tests/sim/scene.h"
#include "tools/report/forecast.h"

namespace townsfolk::sim {
namespace {

// Means for one NPC on one of the days from 4 to 14.
struct SettledDay {
  std::map<std::string, double> hours;
  double busy_hours = 0;
  // The count of all nightfalls at which an NPC missed a target.
  int misses = 0;
};

SettledDay live_settled_days(const std::string& target, const std::string& planning) {
  constexpr double kNpcDays = 6 * 11;
  Scene scene(test::market({{"effort: 0.05", planning},
                            {"8min", "4min"},
                            {"days: 7", "days: 3"},
                            {test::kWantsWealth, "target: " + target}}));
  scene.run_until("20:30", 14);
  SettledDay day;
  for (const Scene::NoteEntry& step : scene.notes("step_done")) {
    if (step.at.day() < 4) continue;
    day.hours[step.text("step")] += 1 / kNpcDays;
    day.busy_hours += 1 / kNpcDays;
  }
  for (const Scene::NoteEntry& night : scene.notes("nightfall")) {
    if (night.at.day() >= 4 && night.number("distance") > 0) ++day.misses;
  }
  EXPECT_EQ(scene.notes("nightfall").size(), 6 * 14);
  std::cout << target << ", " << planning << ": " << day.hours["stall"] << " hours at a stall, "
            << day.busy_hours << " in all\n";
  return day;
}

TEST(SlowWorkingLife, TheyGoOnWorkingAndKeepEveryTarget) {
  const std::string target = "{wealth: {at_least: 30}, joy: {at_least: 4}}";
  for (const char* planning : {"effort: 1", "variety: 0"}) {
    SettledDay day = live_settled_days(target, planning);
    EXPECT_GT(day.hours["stall"], 3) << planning;
    EXPECT_GT(day.busy_hours, 10) << planning;
    EXPECT_EQ(day.misses, 0) << planning;
  }
  SettledDay idle = live_settled_days(target, "variety: 0, diligence: 0");
  EXPECT_LT(idle.hours["stall"], 2);
  EXPECT_LT(idle.busy_hours, 8);
  EXPECT_EQ(idle.misses, 0);
}

TEST(SlowWorkingLife, WorkStopsAtAnUpperBound) {
  SettledDay day = live_settled_days("{wealth: {at_least: 20, at_most: 30}}", "variety: 0");
  EXPECT_EQ(day.misses, 0);
  EXPECT_GT(day.hours["stroll"], 5);
}

TEST(SlowWorkingLife, TheApprenticesOfTheExampleTownCraftAndItsIdlersSaunter) {
  test::own_cache();
  const auto world = world::load_world("examples/town/world.yaml", {}).world;
  const learning::Rules& rules = world->goals->rules;
  std::map<std::string, std::map<std::string, double>> hours;
  std::map<std::string, int> npcs;
  for (const world::NpcId npc : world->living_npcs()) {
    const world::Group& group = world->group_of(npc);
    if (world->goals->entries[group.entry].days == 0) continue;
    const report::Forecast forecast(*world, npc);
    EXPECT_THAT(forecast.shortfalls, testing::IsEmpty()) << npc;
    ++npcs[world->roles[group.role]];
    for (const learning::Step& step : forecast.days.at(2).steps) {
      hours[world->roles[group.role]][rules.activities[step.activity].name] +=
          (step.ends - step.starts) / 60.0;
    }
  }
  EXPECT_GT(hours["apprentice"]["craft"] / npcs["apprentice"], 4.5);
  EXPECT_GT(hours["idler"]["saunter"] / npcs["idler"], 6);
  EXPECT_LT(hours["idler"]["craft"] / npcs["idler"], 2);
}

}  // namespace
}  // namespace townsfolk::sim
