// The words of the mind, used by townsfolk who have none and by creatures.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/minds/mind_scene.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim {
namespace {

// NPC 0 has no mind, and runs the steps. NPC 1 has one.
std::string beside_a_guard(const std::string& steps) {
  return fmt::format(R"(
map: {{size: [60, 40]}}
places: [{{name: a, at: [30, 20], radius: 2}}, {{name: well, at: [40, 20]}}]
minds:
  roles: {{guard: {{}}}}
  errands: {{fetch: {{go: well, do: dance, for: 3s}}}}
templates: {{act: [{}]}}
people:
  - {{role: brawler, schedule: [{{at: "00:00", go: a, do: act}}]}}
  - {{role: guard, schedule: [{{at: "00:00", go: a, do: idle}}]}}
)",
                     steps);
}

TEST(WithoutAMind, WhatItCausesIsPerceived) {
  for (const char* steps : {"cause: fight, wait: 5s", "treat: fight, wait: 5s"}) {
    MindScene scene(beside_a_guard(steps));
    scene.run_s(1);
    EXPECT_EQ(scene.notes_of(1, "perceived").at(0).text("stimulus"), "fight");
    EXPECT_GT(scene.feeling(1, "fear"), 0.3);
  }
}

TEST(WithoutAMind, ItShowsAnExpressionAndRunsAway) {
  MindScene scene(beside_a_guard("wait: 1s, express: sly, run_away: 10, express: '', rest"));
  scene.run_s(2);
  EXPECT_EQ(scene.rules->expressions[scene.doings[0].feeling.expression], "sly");
  scene.run_s(8);
  EXPECT_GT(scene.distance_m(0, 30, 20), 7);
  EXPECT_EQ(scene.doings[0].feeling, proto::Feeling{});
}

TEST(WithoutAMind, ItRunsAnErrandThroughSaves) {
  MindScene scene(beside_a_guard("wait: 1s, errand: fetch, rest"));
  scene.run_s(2);
  EXPECT_EQ(first_difference(scene.rules, scene.town, {.ticks = 60}), "");
  scene.run_s(12);
  EXPECT_EQ(scene.notes_of(0, "errand_done").at(0).text("place"), "well");
}

TEST(WithoutAMind, TheTraceShowsAWordThatHasNothingToChange) {
  MindScene scene(beside_a_guard("satisfy: hunger, rest"));
  scene.run_s(1);
  EXPECT_EQ(scene.notes_of(0, "word_ignored").at(0).text("word"), "satisfy");
}

TEST(WithoutAMind, ACreatureCausesAndExpressesToo) {
  MindScene scene(R"(
map: {size: [40, 40]}
places: [{name: a, at: [20, 20]}]
minds: {roles: {guard: {}}, stimuli: {bark: {loudness: 3}}}
templates:
  yap: [wait: 1s, if: trait("openness") == 0.5, cause: bark, express: snarling, satisfy: fun, run_away: 2, play: sit, rest]
people: [{role: guard, schedule: [{at: "00:00", go: a, do: idle}]}]
habitats: [{name: yard, medium: ground, at: [20, 20], radius: 5}]
species: [{name: dog, lives_in: yard, count: 1, lifespan: 100d, templates: {school: yap}}]
)");
  scene.run_s(10);
  const proto::NpcId dog = proto::kFirstSpawnedId;
  EXPECT_EQ(scene.notes_of(0, "perceived").at(0).text("stimulus"), "bark");
  EXPECT_EQ(scene.rules->expressions[scene.doings[dog].feeling.expression], "snarling");
  EXPECT_EQ(scene.rules->program.animations()[scene.doings[dog].animation], "sit");
  EXPECT_EQ(scene.notes_of(dog, "word_ignored").size(), 1U);
  Simulation restored(scene.rules, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(restored.tick().appeared.back().doing, scene.doings[dog]);
}

}  // namespace
}  // namespace townsfolk::sim
