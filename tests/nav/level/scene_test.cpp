// What all meshes share: units and axes, the bake's settings, costs, roofs and obstacles.
#include "base/file_scope.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/obstacles.h"
#include "server/nav/level/scene_level.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"
#include "tests/support/obj_text.h"

namespace townsfolk::nav::checks {
namespace {

using test::obj_box;
using test::obj_floor;
using test::obj_wall;

LevelOptions scene_options(SceneOptions scene, std::vector<CostRule> costs = {}) {
  return {.costs = std::move(costs), .scene = scene, .cache_folder = {}};
}

Mesh scene_mesh(const std::string& text, SceneOptions scene = {},
                std::vector<CostRule> costs = {}) {
  return load_bytes(text, scene_options(scene, std::move(costs))).value().mesh;
}

float cost_under(const Mesh& mesh, glm::vec2 point) {
  return mesh.data().costs.at(mesh.nearest(point, 0).value().polygon);
}

const std::string kHamlet = obj_floor({0, 0, 0}, {12, 0, 12}) + obj_box({4, 0, 2}, {8, 3, 6});

Scene hamlet_in(float unit_m, UpAxis up) {
  Scene scene = parse_obj(kHamlet).value();
  for (glm::vec3& vertex : scene.vertices) {
    vertex = (up == UpAxis::kZ ? glm::vec3(vertex.x, -vertex.z, vertex.y) : vertex) / unit_m;
  }
  return scene;
}

float way_round_the_house_m(const Mesh& mesh) {
  return route_between<glm::vec2>(mesh, {2, 5}, {10, 5}).length_m;
}

TEST(Scenes, ZUpAndCentimetresAreRefusedUntilTheirKeysAreGiven) {
  const auto load = [](const Scene& scene, SceneOptions options) {
    return level_of_scene(scene, {{.centre = {200, 50}, .height_m = -900, .radius_m = 100}},
                          scene_options(options));
  };
  const Scene both = hamlet_in(0.01F, UpAxis::kZ);
  EXPECT_TRUE(fails_with(load(hamlet_in(1, UpAxis::kZ), {}).status(), "Set `up: z`"));
  EXPECT_TRUE(fails_with(load(hamlet_in(0.01F, UpAxis::kY), {}).status(), "Set `scale: 0.01`"));
  EXPECT_TRUE(fails_with(load(hamlet_in(0.0005F, UpAxis::kY), {}).status(), "set `scale`"));
  EXPECT_TRUE(fails_with(load(both, {.scale = 0.01F}).status(), "Set `up: z`"));
  EXPECT_TRUE(fails_with(load(both, {.up = UpAxis::kZ}).status(), "Set `scale: 0.01`"));
  EXPECT_TRUE(load(hamlet_in(1, UpAxis::kZ), {.up = UpAxis::kY}).ok());

  const Level level = load(both, {.scale = 0.01F, .up = UpAxis::kZ}).value();
  EXPECT_NEAR(way_round_the_house_m(level.mesh), way_round_the_house_m(scene_mesh(kHamlet)), 0.3);
  EXPECT_LT(xz_length(level.objects[0].centre - glm::vec2(2, 9)), 1e-4);
  EXPECT_FLOAT_EQ(level.objects[0].height_m.value(), 0.5F);
  EXPECT_FLOAT_EQ(level.objects[0].radius_m, 1);
}

TEST(Scenes, ALargeLevelInMetresAndANarrowAlleyAreNotQuestioned) {
  const std::string strip = obj_floor({0, 0, 0}, {260, 0, 60});
  EXPECT_TRUE(fails_with(load_bytes(strip).status(), "or `scale: 1`"));
  EXPECT_TRUE(load_bytes(strip, scene_options({.scale = 1, .baked = true})).ok());
  EXPECT_TRUE(load_bytes(obj_floor({0, 0, 0}, {260, 0, 9}) + obj_box({4, 0, 2}, {8, 9, 6})).ok());
  EXPECT_TRUE(load_bytes(obj_floor({0, 0, 0}, {30, 0, 2}) + obj_wall({0, 0, 0}, {30, 4, 0}) +
                         obj_wall({0, 0, 2}, {30, 4, 2}))
                  .ok());
}

TEST(Scenes, TheLevelOfASaveIsNotQuestioned) {
  const std::string text = obj_floor({0, 0, 0}, {9, 0, 2}) + obj_wall({0, 0, 0}, {9, 30, 0});
  EXPECT_TRUE(fails_with(load_bytes(text).status(), "Set `up: z`"));
  base::FileCopies copies{{"level.obj", text}};
  const base::FileScope scope(base::FileScope::Mode::kReadCopies, "/world", copies);
  EXPECT_TRUE(load_level("/world/level.obj", uncached()).ok());
}

TEST(Scenes, SlopeStepAndHeadroomDecideWhatIsWalked) {
  const auto crosses = [](const std::string& middle, float rise_m, SceneOptions options) {
    options.baked = false;
    const Mesh mesh = scene_mesh(
        obj_floor({0, 0, 0}, {4, 0, 4}) + middle + obj_floor({6, rise_m, 0}, {10, rise_m, 4}),
        options);
    return route_between<glm::vec3>(mesh, {1, 0, 2}, {9, rise_m, 2}).found;
  };
  const std::string ramp = obj_floor({4, 0, 0}, {6, 1.4F, 4});
  const std::string steep = obj_floor({4, 0, 0}, {6, 2.6F, 4});
  EXPECT_TRUE(crosses(ramp, 1.4F, {}));
  EXPECT_FALSE(crosses(ramp, 1.4F, {.slope_degrees = 30}));
  EXPECT_FALSE(crosses(steep, 2.6F, {}));
  EXPECT_TRUE(crosses(steep, 2.6F, {.slope_degrees = 55}));
  const std::string level = obj_floor({4, 0, 0}, {6, 0, 4});
  EXPECT_TRUE(crosses(level, 0.4F, {}));
  EXPECT_FALSE(crosses(level, 0.4F, {.step_m = 0.3F}));
  EXPECT_TRUE(crosses(level, 0.8F, {.step_m = 0.9F}));
  const std::string tunnel = level + obj_floor({4, 1.5F, 0}, {6, 1.5F, 4});
  EXPECT_FALSE(crosses(tunnel, 0, {}));
  EXPECT_TRUE(crosses(tunnel, 0, {.headroom_m = 1.2F}));
}

TEST(Scenes, KeysThatDoNotApplyAreRefused) {
  const auto status_of = [](const std::string& text, SceneOptions options) {
    return load_bytes(text, scene_options(options)).status();
  };
  EXPECT_TRUE(
      fails_with(status_of(kHamlet, {.slope_degrees = 90}), "`slope` must be from 0 to 85"));
  EXPECT_TRUE(fails_with(status_of(kHamlet, {.scale = NAN}), "`scale` must be"));
  EXPECT_TRUE(fails_with(status_of(kHamlet, {.baked = true, .headroom_m = 2}), "not baked again"));
  EXPECT_TRUE(fails_with(status_of(kHamlet, {.baked = true}), "the level has walls"));
  EXPECT_TRUE(fails_with(status_of("type octile\nheight 1\nwidth 1\nmap\n.\n", {.step_m = 1}),
                         "Leave `step` out"));
}

TEST(Scenes, EverySettingIsInTheCachesKey) {
  const test::ScratchFolder folder;
  const auto file = folder.write("level", "usemtl mud\n" + obj_floor({0, 0, 0}, {4, 0, 4}));
  std::vector<LevelOptions> all = {
      scene_options({}),
      scene_options({.scale = 2}),
      scene_options({.baked = true}),
      scene_options({.slope_degrees = 20}),
      scene_options({.step_m = 0.2F}),
      scene_options({.headroom_m = 1}),
      scene_options({}, {{"mud", 2}}),
      scene_options({}, {{"mud", 3}}),
  };
  for (const bool is_cached : {false, true}) {
    for (LevelOptions& options : all) {
      options.cache_folder = folder.path() / "cache";
      EXPECT_EQ(load_level(file, options).value().from_cache, is_cached);
    }
  }
  EXPECT_EQ(cost_under(load_level(file, all.back()).value().mesh, {2, 2}), 3);
}

TEST(Scenes, TheTopmostMaterialGivesTheCost) {
  // A road lies in the plane of the field, and goes on over a river as a low bridge.
  const std::string text = "usemtl Material #25\n" + obj_floor({0, 0, 4}, {20, 0, 6}) +
                           "usemtl grass\n" + obj_floor({0, 0, 0}, {8, 0, 10}) +
                           obj_floor({12, 0, 0}, {20, 0, 10}) + "usemtl water\n" +
                           obj_floor({0, -0.1F, 0}, {20, -0.1F, 10}) + "usemtl mud\n" +
                           obj_floor({14, 0.01F, 0}, {17, 0.01F, 10});
  const Mesh mesh =
      scene_mesh(text, {}, {{"water", kBlockedCost}, {"mud", 4}, {"Material #25", 0.5F}});
  EXPECT_TRUE(is_sound(mesh));
  EXPECT_EQ(mesh.component_count(), 1);
  EXPECT_EQ(cost_under(mesh, {3, 2}), 1);
  EXPECT_EQ(cost_under(mesh, {3, 5}), 0.5F);
  EXPECT_EQ(cost_under(mesh, {10, 5}), 0.5F);
  EXPECT_EQ(cost_under(mesh, {15, 5}), 4);
  EXPECT_FALSE(has_ground(mesh, 10, 2) || has_ground(mesh, 7.9F, 2));
  EXPECT_TRUE(scene_mesh(text).data().costs.empty());
  EXPECT_TRUE(fails_with(load_bytes(text, scene_options({}, {{"sand", 2}})).status(),
                         "no such material. Use one of 'Material #25', 'grass', 'mud', 'water'"));
}

TEST(Roofs, TheHallIsTheLargestGroundThoughItsRoofIsLarger) {
  const Mesh mesh =
      scene_mesh(obj_floor({0, 0, 0}, {12, 0, 8}) + obj_box({0, 0, 0}, {12, 3, 8}) +
                 obj_floor({-1, 3.1F, -1}, {13, 3.1F, 9}) + obj_box({5, 0, 3}, {6, 1, 4}));
  ASSERT_EQ(mesh.component_count(), 2);
  EXPECT_LT(mesh.area_m2(0), mesh.area_m2(1));
  EXPECT_TRUE(!mesh.is_roof(0) && mesh.is_roof(1));
  Random random(1, 0, 0);
  for (int at = 0; at < 50; ++at) EXPECT_EQ(mesh.random_point(random).position.y, 0);
  // Beside a wall and at a table, the roof is nearer in the plan.
  for (const glm::vec2 point : {glm::vec2(3, 3), glm::vec2(0.1F, 3), glm::vec2(5.5F, 3.5F)}) {
    EXPECT_EQ(mesh.nearest(point, 1).value().position.y, 0);
  }
  EXPECT_NEAR(mesh.nearest(glm::vec3(3, 3, 3), 1).value().position.y, 3.1, 0.06);
}

TEST(Roofs, ATerraceWithARampAndAStreetOverACellarAreNoRoofs) {
  const Mesh terrace =
      scene_mesh(obj_floor({0, 0, 0}, {18, 0, 12}) + obj_box({6, 0, 0}, {18, 3, 12}) +
                 obj_floor({2, 0, 0}, {6, 3, 3}));
  EXPECT_EQ(terrace.component(terrace.nearest(glm::vec3(12, 3, 6), 1).value().polygon), 0);
  const Mesh street =
      scene_mesh(obj_floor({0, 0, 0}, {12, 0, 12}) + obj_floor({2, -3, 2}, {7, -3, 7}));
  EXPECT_EQ(street.nearest(glm::vec2(4, 4), 1).value().position.y, 0);
}

TEST(Obstacles, TheTreeAgreesWithTestingEveryFace) {
  Random random(1, 0, 0);
  const auto point = [&](float reach_m) {
    return glm::vec3{random.between(-reach_m, reach_m), random.between(-1, 1),
                     random.between(-reach_m, reach_m)};
  };
  std::vector<Triangle> faces(300);
  std::vector<Obstacles> singly;
  for (Triangle& face : faces) {
    const glm::vec3 middle = point(20);
    face = {middle + point(2), middle + point(2), middle + point(2)};
    singly.emplace_back(std::vector{face}, 2);
  }
  const Obstacles all(faces, 2);
  int clear = 0;
  for (int line = 0; line < 500; ++line) {
    const glm::vec3 from = point(20);
    const glm::vec3 to = from + (line % 5 == 0 ? glm::vec3(9, 0, 0) : point(10));
    const auto sees = [&](const Obstacles& each) { return each.can_see(from, to, 0); };
    ASSERT_EQ(sees(all), std::ranges::all_of(singly, sees));
    clear += sees(all) ? 1 : 0;
  }
  EXPECT_TRUE(clear > 100 && clear < 400) << clear;
}

TEST(Welds, AFinishedNavmeshIsNoticedAndKeepsItsDoor) {
  const std::string text = obj_floor({0, 0, 0}, {10, 0, 10}) +
                           obj_floor({10, 0, 4.8F}, {11, 0, 5.2F}) +
                           obj_floor({11, 0, 0}, {21, 0, 10});
  EXPECT_TRUE(fails_with(load_bytes(text).status(), "Set `baked: true`"));
  EXPECT_EQ(scene_mesh(text, {.baked = false}).component_count(), 2);
  const Mesh mesh = scene_mesh(text, {.baked = true});
  EXPECT_TRUE(is_sound(mesh));
  EXPECT_NEAR(mesh.area_m2(0), 200.4, 0.01);
  EXPECT_FLOAT_EQ(route_between<glm::vec2>(mesh, {5, 5}, {16, 5}).length_m, 11);
  EXPECT_EQ(mesh.obstacles(), nullptr);
}

TEST(Welds, FloorsAboveFloorsJoinOnlyByTheirRamps) {
  const std::string floors = obj_floor({0, 0, 0}, {4, 0, 4}) + obj_floor({4, 0, 0}, {8, 0, 4}) +
                             obj_floor({0, 3, 0}, {4, 3, 4}) + obj_floor({4, 3, 0}, {8, 3, 4});
  EXPECT_EQ(scene_mesh(floors, {.baked = true}).component_count(), 2);
  const std::string ramps = obj_floor({8, 0, 0}, {11, 1.5F, 2}) +
                            obj_floor({8, 3, 2}, {11, 1.5F, 4}) +
                            obj_floor({11, 1.7F, 0}, {13, 1.7F, 4});
  const Mesh mesh = scene_mesh(floors + ramps, {.baked = true});
  const Route route = route_between<glm::vec3>(mesh, {1, 0, 2}, {1, 3, 2});
  EXPECT_TRUE(is_sound(mesh));
  EXPECT_TRUE(is_walkable(mesh, route));
  EXPECT_NEAR(route.length_m, 20.7, 0.5);
  EXPECT_EQ(scene_mesh(floors + ramps, {.baked = true, .step_m = 0.1F}).component_count(), 3);
}

TEST(Scenes, ACostCoversTheCopiesOfAMaterialAndItsCutIsNoSignOfANavmesh) {
  const Mesh mesh = scene_mesh(obj_floor({0, 0, 0}, {4, 0, 4}) + obj_floor({8, 0, 0}, {12, 0, 4}) +
                                   "usemtl\u00a0Water.001\n" + obj_floor({4, 0, 0}, {8, 0, 4}),
                               {}, {{"Water", kBlockedCost}});
  EXPECT_EQ(mesh.component_count(), 2);
}

TEST(Welds, MaterialsGiveCostsAndBlock) {
  const Mesh mesh = scene_mesh(obj_floor({0, 0, 0}, {4, 0, 4}) + "usemtl mud\n" +
                                   obj_floor({4, 0, 0}, {8, 0, 3}) + "usemtl lava\n" +
                                   obj_floor({8, 0, 0}, {12, 0, 4}),
                               {.baked = true}, {{"mud", 3}, {"lava", kBlockedCost}});
  EXPECT_EQ(cost_under(mesh, {1, 2}), 1);
  EXPECT_EQ(cost_under(mesh, {6, 1}), 3);
  EXPECT_FALSE(has_ground(mesh, 10, 2));
}

// Rows of bricks that are turned, wound either way, partly given twice, and a little out of true.
TEST(Welds, UntidyBricksBecomeOneFloorWithNoWallsInside) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed, 0, 0);
    const float angle = random.between(0, 6);
    const auto place = [&](float x, float z) {
      return glm::vec3(x * std::cos(angle) - z * std::sin(angle), 0,
                       x * std::sin(angle) + z * std::cos(angle));
    };
    Scene scene;
    for (int row = 0; row < 12; ++row) {
      for (float x = 0; x < 12;) {
        const float end = x > 9 ? 12 : x + random.between(0.3F, 2.5F);
        const auto z = static_cast<float>(row);
        const auto at = static_cast<int>(scene.vertices.size());
        for (const glm::vec3 corner :
             {place(x, z), place(x, z + 1), place(end, z + 1), place(end, z)}) {
          scene.vertices.push_back(corner +
                                   glm::vec3{random.unit(), random.unit(), random.unit()} * 0.003F);
        }
        scene.triangles.push_back({at, at + 1, at + 2});
        scene.triangles.push_back({at, at + 3, at + 2});
        if (random.below(4) == 0) scene.triangles.push_back({at + 2, at + 1, at});
        x = end;
      }
    }
    const Mesh mesh = level_of_scene(scene, {}, scene_options({.baked = true})).value().mesh;
    ASSERT_TRUE(is_sound(mesh)) << seed;
    EXPECT_NEAR(mesh.area_m2(0), 144, 0.3) << seed;
    const auto inside = [&] {
      const float x = random.between(0.1F, 11.9F);
      return mesh.nearest(place(x, random.between(0.1F, 11.9F)), 0.1F).value();
    };
    for (int line = 0; line < 200; ++line) {
      const GroundPoint from = inside();
      ASSERT_TRUE(mesh.can_walk_straight(from, inside())) << seed;
    }
  }
}

}  // namespace
}  // namespace townsfolk::nav::checks
