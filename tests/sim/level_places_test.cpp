#include <gmock/gmock.h>

#include <array>
#include <glm/geometric.hpp>

#include "server/nav/level/bake_cache.h"
#include "server/world/file/sources.h"
#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

// A yard of 20 m a side, with a deck 3 m above its middle, and a table that is 2 m a side.
std::map<std::string, std::string> yard_in_gltf() {
  const std::array<float, 12> square{-1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0, 1};
  return {{"yard.bin", std::string(nav::bytes_of(&square))}, {"yard.gltf", R"({
    "asset": {"version": "2.0"},
    "buffers": [{"uri": "yard.bin", "byteLength": 48}],
    "bufferViews": [{"buffer": 0, "byteLength": 48}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
    "nodes": [
      {"name": "Yard", "mesh": 0, "translation": [10, 0, 10], "scale": [10, 1, 10]},
      {"name": "Deck", "mesh": 0, "translation": [10, 3, 10], "scale": [3, 1, 3]},
      {"name": "place_table", "mesh": 0, "translation": [16, 0.9, 16]},
      {"name": "Washing", "mesh": 0, "translation": [3, 1.2, 3], "scale": [3, 1, 3]},
      {"name": "place_perch-col", "translation": [5.5, 1.2, 3]},
      {"name": "place_lookout", "translation": [10, 3, 10]},
      {"name": "place_bench", "translation": [3, 0, 3], "extras": {"capacity": 1}},
      {"name": "place_bench.001", "translation": [17, 0, 3], "rotation": [0, 1, 0, 0],
       "extras": {"capacity": 1}}]})"}};
}

glm::vec2 facing_of_npc(const Scene& scene, proto::NpcId npc) {
  return scene.town.pose_of(npc).facing;
}

TEST(LevelPlaces, HaveTheHeightAndFacingOfTheirNodes) {
  const auto world = world_from(R"(clock: {start: "07:59"}
map: {file: yard.gltf, ignore: [Wash*]}
places: [{name: gate, at: [10, 18]}]
people:
  - {role: a, count: 2, schedule: [{at: 6:00, go: gate, do: idle}, {at: 8:00, go: bench, do: idle}]})",
                                yard_in_gltf());
  const auto height_of = [&](const std::string& name) {
    return std::ranges::find(world->places, name, &world::Place::name)->ground.position.y;
  };
  EXPECT_NEAR(height_of("lookout"), 3, 0.2);
  EXPECT_NEAR(height_of("table"), 0, 0.2);
  EXPECT_EQ(world->files.back().filename(), "yard.bin");

  Scene scene(world);
  EXPECT_EQ(first_difference(world, scene.town, {.ticks = 900}), "");
  EXPECT_THAT((std::array{scene.town.explain(0).status, scene.town.explain(1).status}),
              testing::UnorderedElementsAre("idle at bench", "idle at bench-1"));
  for (const proto::NpcId npc : {0, 1}) {
    const float z = scene.town.explain(npc).status == "idle at bench" ? 1 : -1;
    EXPECT_LT(glm::distance(facing_of_npc(scene, npc), {0, z}), 1e-5);
  }
}

TEST(LevelPlaces, AnEmptyOnGroundThatIsCutOffStaysThere) {
  const auto world = world_from(R"(map: {file: yard.gltf}
people: [{role: a, schedule: [{at: 6:00, go: perch, do: idle}]}])",
                                yard_in_gltf());
  EXPECT_NEAR(std::ranges::find(world->places, "perch", &world::Place::name)->ground.position.y,
              1.2, 0.2);
}

TEST(LevelPlaces, ThoseAtTheirPostsFaceTheFrontAndSpectatorsFaceThePlace) {
  Scene scene(R"(clock: {start: "07:59"}
map: {size: [60, 60]}
places:
  - {name: gate, at: [5, 30]}
  - {name: hall, at: [30, 10], radius: 4, facing: 180}
  - {name: stage, at: [30, 30], facing: -90, slots: {ring: 8, radius: 3}}
templates: {spectate: [claim_slot, face: place, go: post, face: place, go: post, rest]}
people:
  - {role: keeper, schedule: [{at: 6:00, go: stage, do: keep_stall}]}
  - {role: a, schedule: [{at: 6:00, go: gate, do: idle}, {at: 8:00, go: stage, do: spectate}]}
  - role: b
    count: 12
    schedule: [{at: 6:00, go: gate, do: idle}, {at: 8:00, go: hall, do: idle}])");
  scene.run_ticks(2);
  EXPECT_LT(glm::distance(facing_of_npc(scene, 0), {0, -1}), 1e-5);
  scene.run_ticks(1500);
  const glm::vec2 to_stage = glm::vec2(30, 30) - nav::xz(scene.position(1).value());
  EXPECT_GT(glm::dot(facing_of_npc(scene, 1), glm::normalize(to_stage)), 0.95);
  for (proto::NpcId npc = 2; npc < 14; ++npc) {
    EXPECT_LT(glm::distance(facing_of_npc(scene, npc), {-1, 0}), 1e-5) << npc;
  }
}

TEST(LevelPlaces, ASaveOpensThoughItsLevelNowGivesNoGroundAtAPlace) {
  const auto world = world_from("map: {size: [20, 20]}\nplaces: [{name: well, at: [15, 15]}]");
  world::Sources sources = *world->sources;
  std::string& text = sources.files.begin()->second;
  text.replace(text.find("[20, 20]"), 8, "[10, 20]");
  EXPECT_THROW(world_from(text), std::exception);
  const world::LoadResult saved = world::load_world(sources);
  ASSERT_TRUE(saved.world);
  EXPECT_FLOAT_EQ(saved.world->places.at(0).ground.position.x, 9.75F);
}

}  // namespace
}  // namespace townsfolk::sim
