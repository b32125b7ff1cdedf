#include <algorithm>
#include <cmath>

#include "tests/life/creature_worlds.h"
#include "tools/bench/life_runs/runs.h"

namespace townsfolk::sim {
namespace {

using testing::ElementsAre;
using testing::Ge;
using testing::IsEmpty;
using testing::Pair;
using Refusal = proto::Outcome::Refusal;

// Pike that are feared, and catch nothing.
std::string idle_pike(int count) {
  return "{name: pike, lives_in: pool, lifespan: 9d, eats: minnow, schools: false, speed: 0.3, " +
         std::string(kPlacid) + ", count: " + std::to_string(count) + "},";
}

double share_choosing(const Scene& scene, const std::string& choice) {
  const std::vector<v1::Explanation> fish = creatures_of(scene, "minnow");
  const auto chose = [&](const auto& one) { return one.creature().habitat_choice() == choice; };
  return static_cast<double>(std::ranges::count_if(fish, chose)) / static_cast<double>(fish.size());
}

std::uint32_t minnows_in(const Scene& scene, int habitat) {
  return census_of(scene).habitats(habitat).populations(0);
}

TEST(HabitatChoice, StaysWhereFoodIsPlentifulAndPredatorsAreFew) {
  Scene scene(creature_world(pool("food: 500, links: creek") + creek(), minnows()));
  scene.run_until("08:30");
  EXPECT_GT(share_choosing(scene, "plenty"), 0.95);
  EXPECT_THAT(scene.notes("migrated"), IsEmpty());
}

TEST(HabitatChoice, StaysWhereFoodSufficesAndPredatorsAreInBalance) {
  Scene scene(creature_world(pool("food: {capacity: 500, start: 0.45}, links: creek") + creek(),
                             minnows() + idle_pike(1)));
  scene.run_until("08:30");
  EXPECT_GT(tally(scene, "behaviour_started", "behaviour")["flee"], 3);
  EXPECT_GT(share_choosing(scene, "balance"), 0.8);
  EXPECT_THAT(scene.notes("migrated"), IsEmpty());
}

TEST(HabitatChoice, AdultsLeaveWhereFoodIsShort) {
  Scene scene(creature_world(pool("food: {capacity: 500, start: 0.15}, links: creek") + creek(),
                             minnows()));
  scene.run_until("08:30");
  EXPECT_THAT(tally(scene, "migrated", "reason"), ElementsAre(Pair("short_of_food", Ge(25))));
  EXPECT_GE(minnows_in(scene, 1), 25);
}

TEST(HabitatChoice, LeavesWherePredatorsThreaten) {
  Scene scene(creature_world(pool("food: 500, links: creek") + creek(),
                             minnows("count: 40, senses: {sight: 12}") + idle_pike(30)));
  scene.run_until("08:30");
  EXPECT_THAT(tally(scene, "migrated", "reason"), ElementsAre(Pair("threatened", Ge(25))));
}

TEST(HabitatChoice, PredatorsThatAreNotPerceivedDriveNobodyOut) {
  Scene scene(creature_world(
      pool("food: 500, links: creek") + creek(),
      minnows("count: 40, fear: {distance: 1}, senses: {sight: 0.5, field: 10, hearing: 0.01}") +
          idle_pike(30)));
  scene.run_until("08:30");
  EXPECT_THAT(scene.notes("migrated"), IsEmpty());
}

TEST(HabitatChoice, GoesToWhereItCanSpawn) {
  Scene scene(
      creature_world(pool("food: 500, links: creek") + creek("food: 500, sites: [{kind: shells}]"),
                     minnows("count: 40, spawning: {site: shells}")));
  scene.run_until("08:40");
  EXPECT_THAT(tally(scene, "migrated", "reason"), ElementsAre(Pair("to_spawn", Ge(10))));
  EXPECT_THAT(tally(scene, "spawned", "habitat"), ElementsAre(Pair("creek", Ge(3))));
}

TEST(SlowFoodCut, ThePopulationFallsByLeavingAndByDeathAndTheFoodRecovers) {
  Scene scene(world::load_world("examples/reef/food_cut.yaml").world);
  scene.run_until("11:59");
  const v1::Census before = census_of(scene);
  EXPECT_GT(before.habitats(0).food_kg(), 2 * before.habitats(0).food_warning_kg());
  EXPECT_EQ(before.species(0).starved() + before.species(0).emigrated(), 0);

  scene.run_until("13:00");
  const v1::Census after = census_of(scene);
  EXPECT_LT(after.habitats(0).food_kg(), after.habitats(0).food_warning_kg());
  EXPECT_LT(after.species(0).population(), before.species(0).population() / 2);
  EXPECT_GT(after.species(0).emigrated(), 20);
  EXPECT_GT(after.species(0).starved(), 5);

  scene.run_until("17:00");
  const v1::Census later = census_of(scene);
  EXPECT_GT(later.habitats(0).food_kg(), 2 * later.habitats(0).food_warning_kg());
  EXPECT_EQ(later.ledger().added(), 0);
  EXPECT_GT(later.ledger().emigrated(), 0);
  EXPECT_LT(bench::ledger_error(later), 1e-12);
}

TEST(Food, IsAddedAndTakenAwayByOrders) {
  Scene scene(creature_world(pool("food: {capacity: 100, regrowth: 999d}"), minnows("count: 0")));
  const auto food_after = [&](const v1::Order& change) {
    EXPECT_EQ(scene.order(change).refusal, Refusal::kNone);
    return scene.measure("habitat_food_grams", "pool") / 1000;
  };
  EXPECT_NEAR(food_after(adding_food(20)), 120, 0.01);
  EXPECT_NEAR(food_after(adding_food(-90)), 30, 0.01);
  EXPECT_NEAR(food_after(setting_food(0.5)), 50, 0.01);
  EXPECT_NEAR(food_after(adding_food(-900)), 0, 0.01);
  EXPECT_EQ(scene.notes("food_changed").size(), 4);
  EXPECT_LT(bench::ledger_error(census_of(scene)), 1e-12);
}

TEST(Food, ChangesOnceAtTheFilesTimeAndNotWhenTheClockJumpsPast) {
  Scene scene(creature_world(pool("food: {capacity: 9, changes: [{at: '08:01', add: 1}]}"),
                             minnows("count: 0")));
  scene.run_until("08:02");
  scene.set_clock("08:00", 1);
  scene.run_until("08:02");
  scene.set_clock("09:00", 2);
  EXPECT_NEAR(census_of(scene).ledger().added(), 1, 1e-9);
  scene.set_clock("08:00", 3);
  scene.run_until("08:02", 3);
  EXPECT_NEAR(census_of(scene).ledger().added(), 2, 1e-9);
}

TEST(CreatureOrders, AreRefusedWithTheCause) {
  Scene scene(creature_world(pool() + creek("medium: air"), minnows()));
  const std::vector<std::tuple<v1::Order, Refusal, std::string>> cases = {
      {adding_food(1, "pol"), Refusal::kNotFound, "did you mean 'pool'?"},
      {adding_food(NAN), Refusal::kBadValue, "add_kg"},
      {setting_food(2), Refusal::kBadValue, "from 0 to 1"},
      {goal_order({.species = "", .be_at = "pool"}), Refusal::kBadValue, "whose goal"},
      {goal_order({.npc = 7, .be_at = "pool"}), Refusal::kNotFound, "no creature has the id 7"},
      {goal_order({.species = "minow"}), Refusal::kNotFound, "did you mean 'minnow'?"},
      {goal_order({.be_at = "creek"}), Refusal::kBadValue, "does not live in"},
      {goal_order({.be_at = "pool", .by = "soon"}), Refusal::kBadValue, "'soon'"},
      {goal_order({.spawn_at = "pool", .position = glm::vec3(NAN, 0, 20)}), Refusal::kBadValue,
       "must lie in"},
  };
  for (const auto& [order, refusal, detail] : cases) {
    const proto::Outcome outcome = scene.order(order);
    EXPECT_EQ(outcome.refusal, refusal) << detail;
    EXPECT_THAT(outcome.detail, testing::HasSubstr(detail));
  }
}

TEST(SlowCreatureGoals, AllAreAtTheFarHabitatInTimeAndStayThoughFoodIsShort) {
  const std::string habitats = pool("food: 500, links: creek") + creek() +
                               "{name: reef, at: [68, 20], radius: 8, food: {capacity: 500, start: "
                               "0.2, warning: 0.9}, links: creek}";
  // How many are in the creek at the end depends on the seed. It is about 10 on average.
  Scene scene(
      "seed: 14\n" +
      creature_world(habitats,
                     minnows("count: 40, goals: [{be_at: reef, by: '09:30', until: '10:00'}]")));
  scene.run_until("08:15");
  EXPECT_THAT(scene.notes("migrated"), IsEmpty());
  for (const char* time : {"09:30", "09:59"}) {
    scene.run_until(time);
    EXPECT_GT(minnows_in(scene, 2), 30);
    EXPECT_EQ(minnows_in(scene, 0) + minnows_in(scene, 1), 0);
  }
  scene.run_until("10:30");
  EXPECT_GT(minnows_in(scene, 1), 10);
}

TEST(CreatureGoals, OneCreatureFollowsItsOwnUntilItIsTakenBack) {
  Scene scene(creature_world(pool("food: 500, links: creek") + creek(),
                             minnows(std::string("count: 9, ") + kPlacid)));
  const proto::NpcId who = creatures_of(scene, "minnow")[2].npc_id();
  scene.order(goal_order({.npc = who, .be_at = "creek"}));
  scene.run_until("08:25");
  EXPECT_EQ(minnows_in(scene, 1), 1);
  EXPECT_THAT(creatures_of(scene, "minnow")[2].creature().goal(),
              testing::StartsWith("be at creek"));
  scene.order(goal_order({.npc = who}));
  EXPECT_EQ(creatures_of(scene, "minnow")[2].creature().goal(), "");
}

TEST(CreatureGoals, SpawnHereNow) {
  Scene scene(creature_world(pool(), minnows(std::string("count: 30, ") + kPlacid)));
  scene.run_until("08:10");
  EXPECT_THAT(scene.notes("mated"), IsEmpty());
  scene.order(goal_order({.spawn_at = "pool", .position = glm::vec3(19, -1, 23)}));
  scene.run_until("08:30");
  // Each mature female, once.
  EXPECT_THAT(scene.notes("spawned"), testing::SizeIs(testing::AllOf(Ge(8), testing::Le(15))));
  for (const Scene::NoteEntry& note : scene.notes("spawned")) {
    EXPECT_LT(glm::distance(note.position, glm::vec3(19, -1, 23)), 2);
  }
}

}  // namespace
}  // namespace townsfolk::sim
