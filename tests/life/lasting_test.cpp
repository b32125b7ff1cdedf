#include <hwy/targets.h>

#include <algorithm>

#include "tests/life/creature_worlds.h"
#include "tools/bench/life_runs/runs.h"

namespace townsfolk::sim {
namespace {

std::shared_ptr<const world::World> example_reef() {
  return world::load_world("examples/reef/world.yaml").world;
}

TEST(SlowReef, LastsWithItsFoodAndItsBodiesAccountedFor) {
  const bench::LineRun run = bench::run_generations(example_reef(), 10);
  for (const bench::LineRun::Species& species : run.species) {
    EXPECT_GE(species.generation, 10) << species.name;
    EXPECT_GT(species.least, 5) << species.name;
    EXPECT_EQ(species.capped, 0) << species.name;
  }
  EXPECT_LT(run.worst_ledger_error, 1e-9);
  EXPECT_EQ(run.unaccounted, 0);
}

TEST(SlowReef, NobodyDithers) {
  Scene scene(example_reef());
  scene.run_until("11:00");
  std::map<proto::NpcId, std::vector<Scene::NoteEntry>> turns;
  for (const Scene::NoteEntry& note : scene.notes("behaviour_started"))
    turns[note.id].push_back(note);
  double all = 0;
  double reversed = 0;
  for (const auto& [id, own] : turns) {
    for (std::size_t i = 2; i < own.size(); ++i) {
      ++all;
      const bool back = own[i].text("behaviour") == own[i - 2].text("behaviour");
      reversed += back && own[i].tick - own[i - 2].tick <= 2 * proto::kTicksPerSecond ? 1 : 0;
    }
  }
  std::printf("%.0f of %.0f changes were there and back within 2 s\n", reversed, all);
  EXPECT_GT(all, 5000);
  EXPECT_LT(reversed / all, 0.005);
}

TEST(SlowChurn, LeavesMemoryFlatAndNoClientMistaken) {
  const bench::ChurnRun run = bench::run_churn(1000, 40'000);
  EXPECT_GE(std::min(run.births, run.deaths), 40'000);
  EXPECT_GT(std::min(run.births_seen, run.deaths_seen), 4000);
  EXPECT_EQ(run.mistakes, 0);
  EXPECT_LT(run.late_heap_bytes / run.early_heap_bytes, 1.05);
}

TEST(SlowLifeHash, IsTheSameAtAnyThreadCountAndVectorWidth) {
  const auto world = world_from(creature_world(
      "{name: pool, at: [20, 20], size: [38, 38], food: {capacity: 500, start: 0.3}, links: "
      "outside}",
      "{name: minnow, lives_in: pool, lifespan: 30min, count: 5000},"
      "{name: pike, lives_in: pool, lifespan: 1h, length: 0.4, count: 20, eats: minnow}"));
  const auto hash_on = [&](int threads, int ticks = 200) {
    Simulation town(world, {.threads = threads});
    for (int tick = 0; tick < ticks; ++tick) town.tick();
    return town.state_hash();
  };
  const std::uint64_t expected = hash_on(1);
  EXPECT_EQ(hash_on(4), expected);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(hash_on(2), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(LifeHash, CoversTheFood) {
  const auto hash_after = [](double kg) {
    Scene scene(creature_world(pool(), minnows()));
    scene.order(adding_food(kg));
    return scene.town.state_hash();
  };
  EXPECT_EQ(hash_after(1), hash_after(1));
  EXPECT_NE(hash_after(1), hash_after(2));
}

TEST(LifeReload, KeepsWhatItCanAndGivesNoIdTwice) {
  const auto first =
      world_from(creature_world(pool("food: 500, links: creek") + creek(), minnows()));
  Scene scene(first);
  scene.run_until("08:20");
  scene.order(goal_order({.be_at = "creek"}));
  scene.run_ticks(150);
  const v1::Census before = census_of(scene);
  ASSERT_GT(before.species(0).eggs(), 0);

  // The habitats change places and the pool shrinks, and there is one more species.
  Simulation next(
      world_from(
          creature_world(
              creek("food: 500, links: pool") + "{name: pool, at: [15, 20], radius: 4, food: 500}",
              "{name: eel, lives_in: creek, lifespan: 1d, count: 3}," + minnows()),
          {}, first),
      {.threads = 1}, scene.town);
  v1::Census after;
  next.take_census(after);
  EXPECT_EQ(after.species(1).eggs(), before.species(0).eggs());
  EXPECT_EQ(after.habitats(0).food_kg(), before.habitats(1).food_kg());
  std::vector<proto::NpcId> known;
  for (const proto::TrueNpc& fish : scene.town.truth()) known.push_back(fish.npc);
  std::vector<proto::NpcId> kept;
  for (const proto::Appearance& fish : next.tick().appeared) {
    if (fish.npc <= std::ranges::max(known)) kept.push_back(fish.npc);
    EXPECT_EQ(fish.npc > std::ranges::max(known), next.world().roles[fish.role] == "eel");
  }
  EXPECT_THAT(kept, testing::UnorderedElementsAreArray(known));

  for (int tick = 0; tick < 900; ++tick) next.tick();
  next.take_census(after = {});
  EXPECT_GT(after.habitats(0).populations(1), 40);
  EXPECT_LT(bench::ledger_error(after), 1e-12);
}

}  // namespace
}  // namespace townsfolk::sim
