#include <algorithm>

#include "tests/life/creature_worlds.h"

namespace townsfolk::sim {
namespace {

struct Schooling {
  double nearest_m = 0;
  // The mean cosine between each one's way and its nearest neighbour's.
  double alignment = 0;
  double touching = 0;
  float depth_m = 0;
};

Schooling schooling_of(Scene& scene) {
  const proto::Truth before = scene.town.truth();
  scene.run_ticks(4);
  const proto::Truth after = scene.town.truth();
  const auto way = [&](std::size_t i) {
    return glm::normalize(after[i].position - before[i].position);
  };
  const auto count = static_cast<double>(after.size());
  Schooling found;
  for (std::size_t i = 0; i < after.size(); ++i) {
    std::pair<float, std::size_t> nearest{1e9F, 0};
    for (std::size_t j = 0; j < after.size(); ++j) {
      if (j != i)
        nearest = std::min(nearest, {glm::distance(after[i].position, after[j].position), j});
      found.depth_m = std::max(found.depth_m, after[i].position.y - after[j].position.y);
    }
    found.nearest_m += nearest.first / count;
    found.alignment += glm::dot(way(i), way(nearest.second)) / count;
    found.touching += nearest.first < 0.2F ? 1 / count : 0;
  }
  return found;
}

TEST(Schooling, ScatteredFishGatherAndAlignWithoutTouching) {
  Scene scene(creature_world(
      "{name: pool, at: [20, 20], radius: 15, heights: [-8, 0]}",
      "{name: minnow, lives_in: pool, lifespan: 9d, count: 150, " + std::string(kPlacid) + "}"));
  scene.run_ticks(12);
  const Schooling scattered = schooling_of(scene);
  scene.run_ticks(1200);
  const Schooling schooled = schooling_of(scene);
  std::printf("nearest %.2f to %.2f m, alignment %.2f to %.2f, touching %.3f\n",
              scattered.nearest_m, schooled.nearest_m, scattered.alignment, schooled.alignment,
              schooled.touching);
  EXPECT_GT(scattered.nearest_m, 1.5);
  EXPECT_LT(scattered.alignment, 0.3);
  EXPECT_LT(schooled.nearest_m, 0.8);
  EXPECT_GT(schooled.alignment, 0.9);
  EXPECT_LT(schooled.touching, 0.03);
  EXPECT_GT(schooled.depth_m, 1);
}

TEST(SlowCreatureMoves, KeepToTheWaterAndToTheirAnchors) {
  Scene scene(creature_world(
      pool("food: {capacity: 500, start: 0.2}, links: creek") + creek(),
      minnows("count: 60") +
          "{name: pike, lives_in: water, lifespan: 3h, length: 0.5, count: 6, eats: minnow}"));
  std::map<proto::NpcId, proto::Anchor> anchors;
  int in_the_channel = 0;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const proto::Appearance& fish : changes.appeared) anchors[fish.npc] = fish.anchor;
    for (const proto::AnchorChange& fish : changes.anchors) anchors.at(fish.npc) = fish.anchor;
    for (const proto::TrueNpc& fish : scene.town.truth()) {
      const glm::vec3 at = fish.position;
      const bool pooled = std::hypot(at.x - 15, at.z - 20) <= 8.001F ||
                          std::max(std::abs(at.x - 40), std::abs(at.z - 20)) <= 8.001F;
      in_the_channel += pooled ? 0 : 1;
      ASSERT_TRUE(pooled || (at.x > 20 && at.x < 34 && std::abs(at.z - 20) <= 2.001F))
          << at.x << ' ' << at.z;
      ASSERT_THAT(at.y, testing::AllOf(testing::Ge(-3.001F), testing::Le(0.001F)));
      ASSERT_LE(glm::distance(proto::position_at(anchors.at(fish.npc), changes.tick), at),
                proto::kAnchorToleranceM + 1e-3F);
    }
  };
  scene.run_until("09:00");
  EXPECT_GT(in_the_channel, 1000);
}

TEST(CreatureMoves, DeerKeepToTheGroundAndGoRoundWalls) {
  std::string map = "type octile\nheight 20\nwidth 40\nmap\n";
  for (int row = 0; row < 20; ++row) {
    map += std::string(8, '.') + (row / 2 == 3 ? "@@" : "..") + std::string(9, '.') +
           (row < 17 ? "@@" : "..") + std::string(19, '.') + '\n';
  }
  Scene scene(world_from(R"(
clock: {start: "08:00"}
map: {file: wood.map}
habitats:
  - {name: glade, medium: ground, at: [9, 7], size: [14, 12], links: meadow}
  - {name: meadow, medium: ground, at: [31, 7], size: [14, 12]}
species:
  - {name: deer, lives_in: ground, starts_in: glade, lifespan: 9h, length: 1, weight: 2, count: 12,
     mating: {libido_rise: 1000d}, goals: [{be_at: meadow, by: "09:00"}]}
)",
                         {{"wood.map", map}}));
  const nav::Mesh& mesh = *scene.town.world().mesh;
  scene.on_tick = [&](const proto::Changes&) {
    for (const proto::TrueNpc& deer : scene.town.truth()) {
      // A beat is straight, so it may shave the corner of a wall by less than a body's radius.
      ASSERT_TRUE(mesh.nearest(deer.position, nav::kBodyRadiusM))
          << deer.position.x << ' ' << deer.position.z;
    }
  };
  scene.run_until("09:00");
  EXPECT_EQ(census_of(scene).habitats(0).populations(0), 0);
  EXPECT_GE(census_of(scene).habitats(1).populations(0), 12);
}

TEST(CreatureMoves, BirdsLandToFeedAndFleeAPlayerButNotASpectator) {
  for (const bool spectator : {false, true}) {
    Scene scene(creature_world(
        "{name: sky, medium: air, at: [20, 20], radius: 12}",
        "{name: sparrow, lives_in: air, lifespan: 2h, count: 30, fear: {distance: 3}}"));
    scene.tick({proto::PlaceAvatar{1, {20, 0, 20}, {}, {1, 0}, 20, spectator}});
    const auto eat =
        scene.town.world().program.animation_of(*scene.town.world().program.find_text("eat"));
    int on_the_ground = 0;
    float highest_m = 0;
    scene.on_tick = [&](const proto::Changes&) {
      for (const proto::TrueNpc& bird : scene.town.truth()) {
        highest_m = std::max(highest_m, bird.position.y);
        on_the_ground += bird.animation == eat && bird.position.y < 0.3F ? 1 : 0;
      }
    };
    scene.run_until("08:15");
    EXPECT_GT(on_the_ground, 500);
    EXPECT_GT(highest_m, 6);
    EXPECT_EQ(tally(scene, "behaviour_started", "behaviour")["flee"] == 0, spectator);
  }
}

TEST(CreatureTrees, ADesignersTemplateReplacesABehaviours) {
  Scene scene(
      creature_world(
          pool(),
          minnows(std::string("count: 2, templates: {school: {do: blow, with: {line: blub}}}, ") +
                  kPlacid)) +
      R"(
templates:
  blow:
    parameters: {line: ""}
    tree: [{if: development() > 0.5}, {if: appetite() < 0.5}, go: spot, say: $line, log: blew, rest]
)");
  std::vector<std::string> lines;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const proto::NpcEvent& event : changes.npc_events) lines.push_back(event.text);
  };
  scene.run_until("08:15");
  EXPECT_THAT(lines, testing::ElementsAre("blub", "blub"));
  EXPECT_EQ(scene.notes("logged").size(), 2);
  const v1::Explanation fish = creatures_of(scene, "minnow").front();
  EXPECT_EQ(fish.running_path().rbegin()->label(), "rest()");
  EXPECT_THAT(fish.decisions(0).text(), testing::StartsWith("chose to school"));
}

TEST(CreatureTrees, AFaultIsCountedAndTheCreatureLivesOn) {
  Scene scene(creature_world(pool(), minnows("count: 2, templates: {school: bad}")) +
              "templates: {bad: {variables: {n: 0}, tree: {set: $n = 1 / $n}}}");
  scene.run_until("08:20");
  EXPECT_GE(scene.measure("creature_tree_faults_total"), 1);
  EXPECT_GT(census_of(scene).ledger().grazed(), 0);
}

}  // namespace
}  // namespace townsfolk::sim
