#include "server/nav/level/formats/gltf/gltf.h"

#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <numbers>

#include "base/file_scope.h"
#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/gltf_file.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

using GltfJson = GltfFile::Json;

constexpr float kSinOf45 = std::numbers::sqrt2_v<float> / 2;

GltfLevel read_gltf(const GltfFile& file, const LevelOptions& options = {}) {
  return parse_gltf(file.glb(), {}, options).value();
}

absl::Status status_of_gltf(const GltfFile& file, const LevelOptions& options = {}) {
  return parse_gltf(file.glb(), {}, options).status();
}

// Mesh 0 on node 0, with accessors and views 0 for its positions and 1 for its indices.
GltfFile gltf_floor() {
  GltfFile file;
  file.add_node({{"name", "Floor"}, {"mesh", file.add_floor(10, 6)}});
  return file;
}

Bounds bounds_of_scene(const Scene& scene) {
  Bounds bounds{scene.vertices.at(0), scene.vertices.at(0)};
  for (const glm::vec3 vertex : scene.vertices) {
    bounds = {glm::min(bounds.low, vertex), glm::max(bounds.high, vertex)};
  }
  return bounds;
}

// Also checks that the scene is one whole rectangle that faces upwards.
testing::AssertionResult is_floor_between(const Scene& scene, glm::vec3 low, glm::vec3 high) {
  const Bounds bounds = bounds_of_scene(scene);
  float area_m2 = 0;
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    const auto [a, b, c] = scene.corners(at);
    area_m2 += glm::cross(b - a, c - a).y / 2;
  }
  if (glm::distance(bounds.low, low) < 0.002F && glm::distance(bounds.high, high) < 0.002F &&
      std::abs(area_m2 - (high.x - low.x) * (high.z - low.z)) < 0.02F) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << fmt::format("{} m2 from {}, {}, {} to {}, {}, {}", area_m2, bounds.low.x, bounds.low.y,
                        bounds.low.z, bounds.high.x, bounds.high.y, bounds.high.z);
}

bool is_plain_floor(const GltfFile& file) {
  return is_floor_between(read_gltf(file).scene, {0, 0, 0}, {10, 0, 6});
}

TEST(Gltf, RoutesGoRoundWhatStandsOnTheFloor) {
  GltfFile file = gltf_floor();
  file.add_node({{"mesh", file.add_box(3, 1.5F)}, {"translation", {5, 0, 3}}});
  for (const std::string& bytes : {file.glb(), file.text(), "\xEF\xBB\xBF" + file.text()}) {
    const Level level = load_bytes(bytes).value();
    EXPECT_TRUE(is_sound(level.mesh));
    EXPECT_NEAR(route_between<glm::vec3>(level.mesh, {1, 0, 3}, {9, 0, 3}).length_m, 9.3, 0.3);
  }
}

TEST(Gltf, AppliesEachTransformFromTheNodeUpwards) {
  GltfFile file;
  const int floor = file.add("nodes", {{"mesh", file.add_floor(10, 6)},
                                       {"translation", {1, 2, 3}},
                                       {"rotation", {0, kSinOf45, 0, kSinOf45}},
                                       {"scale", {2, 1, 1}}});
  file.add_node(
      {{"children", {floor}}, {"matrix", {0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 100, 0, 0, 1}}});
  EXPECT_TRUE(is_floor_between(read_gltf(file).scene, {100.5, 2, -17}, {103.5, 2, 3}));
}

TEST(Gltf, AMirroredFloorStillFacesUpwards) {
  GltfFile file;
  const int child = file.add("nodes", {{"mesh", file.add_floor(10, 6)}, {"scale", {-1, 1, 1}}});
  const int parent = file.add_node({{"children", {child}}});
  EXPECT_TRUE(is_floor_between(read_gltf(file).scene, {-10, 0, 0}, {0, 0, 6}));
  file.json["nodes"][parent]["scale"] = {1, 1, -1};
  EXPECT_TRUE(is_floor_between(read_gltf(file).scene, {-10, 0, -6}, {0, 0, 0}));
}

TEST(Gltf, ADoubleSidedFloorIsWalkedOnThoughItFacesDownwards) {
  GltfFile file;
  file.add_node(
      {{"mesh", file.add_mesh({0, 0, 0, 10, 0, 0, 0, 0, 6, 10, 0, 6}, {0, 1, 2, 2, 1, 3})}});
  EXPECT_FALSE(is_plain_floor(file));
  file.primitive(0)["material"] = file.add("materials", {{"doubleSided", true}});
  EXPECT_TRUE(is_plain_floor(file));
  EXPECT_NE(read_gltf(file).warnings.at(0).find("inside out"), std::string::npos);

  // The underside of a solid must not become ground within it.
  GltfFile solid;
  solid.add_node({{"mesh", solid.add_mesh({0, 0, 0, 9, 0, 0, 0, 0, 9, 0, 3, 0, 9, 3, 0, 0, 3, 9},
                                          {0, 1, 2, 3, 5, 4})}});
  const Scene single_sided = read_gltf(solid).scene;
  solid.primitive(0)["material"] = solid.add("materials", {{"doubleSided", true}});
  EXPECT_EQ(read_gltf(solid).scene.triangles, single_sided.triangles);
}

TEST(Gltf, PlacesSharedMeshesAndInstances) {
  GltfFile file = gltf_floor();
  GltfJson attributes;
  attributes["TRANSLATION"] =
      file.add_accessor<float>({0, 0, 0, 20, 0, 0, 30, 0, 6}, file.kFloat, 3);
  attributes["SCALE"] = file.add_accessor<float>({1, 1, 1, -1, 1, 1, 1, 1, 1}, file.kFloat, 3);
  attributes["ROTATION"] =
      file.add_accessor<std::int8_t>({0, 0, 0, 127, 0, 0, 0, 127, 0, -128, 0, 0}, file.kByte, 4);
  file.json["accessors"].back()["normalized"] = true;
  const int node = file.add_node({{"mesh", 0}, {"translation", {10, 0, 0}}});
  file.json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
  EXPECT_TRUE(is_floor_between(read_gltf(file).scene, {0, 0, 0}, {40, 0, 6}));

  EXPECT_TRUE(fails_with(parse_gltf(file.glb(), {}, {}, {.triangles = 7}).status(),
                         "more than 7 triangles"));
  file.json["accessors"].back()["count"] = 2;
  EXPECT_TRUE(fails_with(status_of_gltf(file), "different lengths"));
}

TEST(Gltf, ReadsStripsAndFansAndLeavesOutLines) {
  GltfFile file;
  file.add_node({{"mesh", file.add_mesh({0, 0, 0, 0, 0, 6, 10, 0, 0, 10, 0, 6}, {})}});
  file.primitive(0)["mode"] = 5;
  EXPECT_TRUE(is_plain_floor(file));
  file.primitive(0)["mode"] = 6;
  file.primitive(0)["indices"] =
      file.add_accessor<std::uint8_t>({0, 1, 3, 2}, file.kUnsignedByte, 1);
  EXPECT_TRUE(is_plain_floor(file));
  file.primitive(0)["mode"] = 1;
  EXPECT_TRUE(fails_with(status_of_gltf(file), "no triangles"));
}

TEST(Gltf, ReadsQuantisedPositionsWithAStride) {
  GltfFile file = gltf_floor();
  const int accessor = file.add_accessor<std::int16_t>(
      {0, 0, 0, 9, 0, 0, 32767, 9, 32767, 0, 32767, 9, 32767, 0, 0, 9}, file.kShort, 4);
  file.json["accessors"][accessor]["type"] = "VEC3";
  file.json["bufferViews"].back()["byteStride"] = 8;
  file.primitive(0)["attributes"]["POSITION"] = accessor;
  file.json["nodes"][0]["scale"] = {10 / 32767.0, 1, 6 / 32767.0};
  EXPECT_TRUE(is_plain_floor(file));
  file.json["accessors"][accessor]["normalized"] = true;
  file.json["nodes"][0]["scale"] = {10, 1, 6};
  EXPECT_TRUE(is_plain_floor(file));
}

TEST(Gltf, ReadsSparseAccessorsWithOrWithoutABase) {
  GltfFile file = gltf_floor();
  const std::array<float, 9> moved{0, 0, 7, 12, 0, 7, 12, 0, 0};
  GltfJson sparse{{"count", 3}};
  sparse["indices"] = {{"bufferView", file.add_view("\1\2\3")},
                       {"componentType", file.kUnsignedByte}};
  sparse["values"]["bufferView"] = file.add_view(bytes_of(&moved));
  file.json["accessors"][0]["sparse"] = sparse;
  EXPECT_TRUE(is_floor_between(read_gltf(file).scene, {0, 0, 0}, {12, 0, 7}));
  file.json["accessors"][0].erase("bufferView");
  EXPECT_TRUE(is_floor_between(read_gltf(file).scene, {0, 0, 0}, {12, 0, 7}));
  file.json["accessors"][0]["count"] = 3;
  EXPECT_TRUE(fails_with(status_of_gltf(file), "a sparse value is outside"));
}

TEST(Gltf, DecodesDraco) {
  for (const bool is_sequential : {false, true}) {
    GltfFile file = gltf_floor();
    file.compress_with_draco(0, is_sequential);
    EXPECT_TRUE(is_plain_floor(file));
    const std::size_t stream = file.binary.find("DRACO");
    // The first count, as a varint.
    file.binary.replace(stream + (is_sequential ? 11 : 12), 5, "\xFF\xFF\xFF\xFF\x07");
    EXPECT_TRUE(fails_with(status_of_gltf(file), "bytes of geometry"));
    file.binary[stream + 5] = 3;
    EXPECT_TRUE(fails_with(status_of_gltf(file), "Draco stream has version 3.2"));
  }
}

TEST(Gltf, DecodesMeshoptAndNamesAStreamThatIsTooNew) {
  GltfFile file = gltf_floor();
  file.compress_with_meshopt(0);
  EXPECT_TRUE(is_plain_floor(file));
  EXPECT_TRUE(parse_gltf(file.text(), {}, {}).ok());
  GltfJson& layout = file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"];
  file.binary[layout["byteOffset"]] = '\xA9';
  EXPECT_TRUE(fails_with(status_of_gltf(file), "vertices are a meshopt stream of version 9"));
  layout["byteStride"] = 6;
  EXPECT_TRUE(fails_with(status_of_gltf(file), "meshopt has no mode"));
}

TEST(Gltf, ReadsSideFilesThroughTheScopeAndNeedsNoImages) {
  const test::ScratchFolder folder;
  GltfFile file = gltf_floor();
  file.add("images", {{"uri", "absent.png"}});
  file.add("images", {{"bufferView", 77}});
  file.add("buffers", {{"uri", "absent animations.bin"}, {"byteLength", 8}});
  const auto path = folder.write("level.gltf", file.text("a+b%20c.bin"));
  EXPECT_TRUE(fails_with(load_level(path, uncached()).status(), "side file 'a+b c.bin'"));
  folder.write("a+b c.bin", file.binary + "from another export");
  EXPECT_TRUE(fails_with(load_level(path, uncached()).status(), "should have 60 bytes"));

  const auto side_file = folder.write("a+b c.bin", file.binary);
  base::FileCopies copies;
  for (const auto mode : {base::FileScope::Mode::kCopy, base::FileScope::Mode::kReadCopies}) {
    const base::FileScope scope(mode, folder.path(), copies);
    EXPECT_TRUE(load_level(path, uncached()).ok());
    std::filesystem::remove(side_file);
  }
  for (const std::string uri : {"https://example.invalid/a.bin", "/a.bin", "%2Fa.bin"}) {
    EXPECT_TRUE(fails_with(load_bytes(file.text(uri)).status(), "only a relative path"));
  }
}

TEST(Gltf, ReadsOneScene) {
  GltfFile file = gltf_floor();
  const int cellar = file.add("nodes", {{"mesh", 0}, {"translation", {0, -3, 0}}});
  file.add("scenes", {{"name", "Cellar"}, {"nodes", {cellar}}});
  const auto height_of = [&](const std::string& scene) {
    return read_gltf(file, {.scene_name = scene}).scene.vertices.at(0).y;
  };
  EXPECT_EQ(height_of(""), 0);
  EXPECT_EQ(height_of("Cellar"), -3);
  file.json["scene"] = 1;
  EXPECT_EQ(height_of(""), -3);
  EXPECT_EQ(height_of("0"), 0);
  EXPECT_EQ(read_gltf(file).warnings.size(), 1);
  EXPECT_TRUE(read_gltf(file, {.scene_name = "Cellar"}).warnings.empty());
  EXPECT_TRUE(fails_with(status_of_gltf(file, {.scene_name = "Attic"}), "1 'Cellar'"));
  file.json.erase("scenes");
  EXPECT_EQ(read_gltf(file).scene.triangles.size(), 4);
}

TEST(Gltf, RefusesOnlyTheRequiredExtensionsThatMayChangeTheGround) {
  GltfFile file = gltf_floor();
  file.json["extensionsUsed"] = {"ACME_displacement"};
  file.json["extensionsRequired"] = {"KHR_texture_basisu", "KHR_materials_unlit"};
  EXPECT_TRUE(is_plain_floor(file));
  file.add("extensionsRequired", "ACME_displacement");
  EXPECT_TRUE(fails_with(status_of_gltf(file), "requires the glTF extension ACME_displacement"));
}

TEST(Gltf, WarnsOfSkinsAndMorphTargets) {
  GltfFile file = gltf_floor();
  file.add_node({{"name", "Hero"}, {"mesh", file.add_box(1, 2)}, {"skin", 0}});
  file.json["meshes"][0]["weights"] = {0.5};
  EXPECT_TRUE(is_plain_floor(file));
  const Level level = load_bytes(file.glb()).value();
  ASSERT_EQ(level.warnings.size(), 2);
  EXPECT_NE(level.warnings[0].find("'Hero', have a skin"), std::string::npos);
  EXPECT_NE(level.warnings[1].find("'Floor', are read without their morph"), std::string::npos);
}

TEST(Gltf, CostsAreKeyedByMaterialWithOrWithoutItsCopyNumber) {
  GltfFile file;
  for (const std::string name : {"Mud", "Mud.001", "Mud.002", "Stone"}) {
    const int mesh = file.add_floor(10, 6);
    file.primitive(mesh)["material"] = file.add("materials", {{"name", name}});
    file.add_node({{"mesh", mesh}, {"translation", {10 * mesh, 0, 0}}});
  }
  const Scene scene = read_gltf(file, {.costs = {{"mud", 3}, {"Mud.002", kBlockedCost}}}).scene;
  std::vector<float> costs;
  for (std::size_t at = 0; at < 8; at += 2) costs.push_back(scene.area_costs[scene.area(at)]);
  EXPECT_EQ(costs, (std::vector<float>{3, 3, kBlockedCost, 1}));
  EXPECT_TRUE(fails_with(status_of_gltf(file, {.costs = {{"Sand", 2}}}), "no such material"));
}

TEST(Gltf, LeavesOutDecorationWithItsChildren) {
  const auto is_left_out = [](GltfJson node, const std::vector<std::string>& ignore = {}) {
    GltfFile file = gltf_floor();
    const int box = file.add_box(1, 1);
    file.json["meshes"][box]["name"] = "Leaves";
    node["children"] = {file.add("nodes", {{"mesh", box}})};
    file.add_node(node);
    return read_gltf(file, {.ignore = ignore}).scene.triangles.size() == 2;
  };
  for (const char* name : {"bush-decor", "Bush_Decor.001", "bush-noimp", "bush decor (2)"}) {
    EXPECT_TRUE(is_left_out({{"name", name}})) << name;
  }
  EXPECT_FALSE(is_left_out({{"name", "decorated wall"}}));
  EXPECT_TRUE(is_left_out({{"extras", {{"decor", 1}}}}));
  EXPECT_FALSE(is_left_out({{"name", "wall_decor"}, {"extras", {{"decor", false}}}}));
  for (const char* pattern : {"bush [big]", "Bush [big].004", "Bu*", "leaves"}) {
    EXPECT_TRUE(is_left_out({{"name", "Bush [big].004"}}, {pattern})) << pattern;
  }
  EXPECT_TRUE(fails_with(status_of_gltf(gltf_floor(), {.ignore = {"Flo"}}), "names 'Flo'"));
  EXPECT_TRUE(fails_with(load_bytes("v 0 0 0", {.ignore = {"Floor"}}).status(), "only a glTF"));
}

TEST(Gltf, NobodyWalksOnANodeThatIsNotWalkableNorOnItsChildren) {
  GltfFile file;
  const int floor = file.add_floor(4, 4);
  file.add_node({{"mesh", floor}});
  const int lake = file.add("nodes", {{"mesh", floor}, {"translation", {4, 0, 0}}});
  file.add_node({{"children", {lake}}, {"extras", {{"walkable", false}}}});
  const Mesh mesh = load_bytes(file.glb()).value().mesh;
  EXPECT_TRUE(has_ground(mesh, 2, 2));
  EXPECT_FALSE(has_ground(mesh, 6, 2));
}

TEST(Gltf, OnlyMarkedNodesArePlaces) {
  const auto name_of = [](GltfJson node) {
    GltfFile file = gltf_floor();
    file.add_node(std::move(node));
    const std::vector<LevelObject> objects = read_gltf(file).objects;
    return objects.empty() ? "none" : objects.at(0).name;
  };
  for (const char* name : {"place_bench", "place_bench.001", "Place-bench (12)", "place_bench_001",
                           "place bench2", "place_bench-decor.003"}) {
    EXPECT_EQ(name_of({{"name", name}}), "bench") << name;
  }
  for (const char* name :
       {"bench", "fire_place", "placeholder", "place_", "Place.001", "place (2)"}) {
    EXPECT_EQ(name_of({{"name", name}}), "none") << name;
  }
  EXPECT_EQ(name_of({{"name", "Cube.007"}, {"extras", {{"place", "gate2"}}}}), "gate2");
  EXPECT_EQ(name_of({{"name", "井戸.002"}, {"extras", {{"Place", true}}}}), "井戸");
  EXPECT_EQ(name_of({{"name", "place_mat"}, {"extras", {{"place", 0}}}}), "none");
}

TEST(Gltf, APlaceHasItsNodesPositionFacingAndExtras) {
  GltfFile file = gltf_floor();
  GltfJson stall{{"name", "place_stall.001"}, {"translation", {1, 0, 2}}};
  stall["extras"] = {{"radius", 1.5}, {"capacity", 2.0}, {"indoors", 1}, {"tags", {"a", "b"}}};
  file.add_node({{"children", {file.add("nodes", stall)}},
                 {"translation", {4, 3, 4}},
                 {"rotation", {0, -kSinOf45, 0, kSinOf45}}});
  // Its origin is at a corner of its mesh.
  file.add_node({{"name", "place_lawn"}, {"mesh", 0}, {"translation", {20, 1, 0}}});
  const std::vector<LevelObject> places = read_gltf(file).objects;
  ASSERT_EQ(places.size(), 2);
  EXPECT_LT(glm::distance(places[0].centre, {2, 5}), 1e-5);
  EXPECT_EQ(places[0].height_m, 3);
  EXPECT_NEAR(std::cos(places[0].facing_rad.value()), -1, 1e-5);
  EXPECT_EQ(places[0].radius_m, 1.5F);
  EXPECT_EQ(places[0].properties, (decltype(LevelObject::properties){{"tags", "stall.001"},
                                                                     {"capacity", "2"},
                                                                     {"indoors", "1"},
                                                                     {"radius", "1.5"},
                                                                     {"tags", "a,b"}}));
  EXPECT_EQ(places[1].centre, glm::vec2(25, 3));
  EXPECT_NEAR(std::sin(places[1].facing_rad.value()), 1, 1e-5);
  file.json["nodes"][1]["extras"]["radius"] = "wide";
  EXPECT_TRUE(fails_with(status_of_gltf(file), "the `radius` of node 'place_stall.001'"));
}

TEST(Gltf, PlacesFollowScaleAndUp) {
  GltfFile file;
  file.add_node({{"mesh", file.add_floor(1000, 600)}, {"rotation", {kSinOf45, 0, 0, kSinOf45}}});
  file.add_node(
      {{"name", "place_well"}, {"translation", {200, -300, 50}}, {"extras", {{"radius", 2}}}});
  const Level level =
      load_bytes(file.glb(), {.scene = {.scale = 0.01F, .up = UpAxis::kZ}, .cache_folder = {}})
          .value();
  EXPECT_TRUE(has_ground(level.mesh, 2, 3));
  const LevelObject& well = level.objects.at(0);
  EXPECT_LT(glm::distance(well.centre, {2, 3}), 1e-5);
  EXPECT_FLOAT_EQ(well.height_m.value(), 0.5F);
  EXPECT_FLOAT_EQ(well.radius_m, 2);
  EXPECT_NEAR(std::sin(well.facing_rad.value()), 1, 1e-5);
}

TEST(Gltf, ChecksEveryIndexOffsetAndCount) {
  const std::vector<std::tuple<const char*, const char*, const char*>> changes{
      {"/asset/version", R"("1.0")", "this is glTF 1.0"},
      {"/scene", "1", "scene 1, and has only 1"},
      {"/scenes/0/nodes", "[1]", "node 1, and has only 1"},
      {"/nodes/0/children", "[0]", "its own ancestor"},
      {"/nodes/0/mesh", "1", "mesh 1, and"},
      {"/nodes/0/mesh", "4294967296", "nodes[0].mesh must be a whole number"},
      {"/nodes/0/mesh", R"("0")", "nodes[0].mesh must be a whole number"},
      {"/nodes/0/scale", "[1, 1]", "nodes[0].scale must have 3 numbers"},
      {"/nodes/0/scale", "[1e300, 1, 1]", "not at a finite position"},
      {"/meshes/0/primitives/0/material", "0", "material 0, and"},
      {"/meshes/0/primitives/0/mode", "7", "mode 7"},
      {"/meshes/0/primitives/0/indices", "2", "accessor 2, and"},
      {"/meshes/0/primitives/0/indices", "0", "must be a SCALAR"},
      {"/meshes/0/primitives/0/attributes/POSITION", "1", "must be a VEC3"},
      {"/accessors/0/count", "3", "names vertex 3"},
      {"/accessors/0/count", "5", "past the end of its buffer view"},
      {"/accessors/0/count", "2000000000", "bytes of geometry"},
      {"/accessors/0/byteOffset", "4", "past the end of its buffer view"},
      {"/accessors/0/bufferView", "2", "buffer view 2, and"},
      {"/accessors/0/type", R"("VEC9")", "not valid glTF"},
      {"/accessors/1/count", "5", "has 5 corners"},
      {"/accessors/1/componentType", "5126", "component type 5126"},
      {"/bufferViews/0/byteStride", "8", "stride is less"},
      {"/bufferViews/0/byteOffset", "16", "past the end of buffer 0"},
      {"/bufferViews/0/buffer", "1", "buffer 1, and"},
      {"/buffers/0/uri", R"("data:,abc")", "not in base64"}};
  for (const auto& [pointer, value, words] : changes) {
    GltfFile file = gltf_floor();
    file.json[GltfJson::json_pointer(pointer)] = GltfJson::parse(value);
    EXPECT_TRUE(fails_with(status_of_gltf(file), words)) << pointer;
  }
  EXPECT_TRUE(fails_with(parse_gltf(gltf_floor().glb(), {}, {}, {.json_values = 9}).status(),
                         "more than 9 values"));
}

TEST(Gltf, DeepNestingNeedsNoStack) {
  constexpr int kDepth = 50'000;
  std::string text = gltf_floor().text();
  std::string nodes =
      R"("extras":{"deep":)" + std::string(kDepth, '[') + std::string(kDepth, ']') + "},";
  for (int node = 1; node <= kDepth; ++node) nodes += fmt::format(R"("children":[{}]}},{{)", node);
  text.insert(text.find(R"("mesh":0)"), nodes);
  EXPECT_EQ(parse_gltf(text, {}, {}).value().scene.triangles.size(), 2);
}

TEST(Gltf, ATruncatedFileSaysSo) {
  for (const std::string& whole : {gltf_floor().glb(), gltf_floor().text()}) {
    for (std::size_t size = 16; size < whole.size(); size += 7) {
      ASSERT_TRUE(fails_with(load_bytes(whole.substr(0, size)).status(), "truncated")) << size;
    }
  }
}

TEST(Gltf, WhateverIsDamagedItIsRefusedOrItsIndicesHold) {
  GltfFile file = gltf_floor();
  file.add_node({{"mesh", file.add_box(1, 1)}});
  file.add_node({{"mesh", file.add_box(2, 1)}});
  file.compress_with_draco(1);
  file.compress_with_meshopt(2);
  const std::string whole = file.glb();
  int refused = 0;
  for (std::size_t offset = 0; offset < whole.size(); ++offset) {
    std::string bytes = whole;
    bytes[offset] = static_cast<char>(bytes[offset] ^ (1 << (scramble(offset + 1) % 8)));
    const absl::StatusOr<GltfLevel> level = parse_gltf(bytes, {}, {}, {.unpacked_bytes = 1 << 20});
    refused += level.ok() ? 0 : 1;
    if (!level.ok()) continue;
    for (const std::array<int, 3>& corners : level->scene.triangles) {
      ASSERT_LT(std::ranges::max(corners), std::ssize(level->scene.vertices)) << offset;
    }
  }
  EXPECT_GT(refused, whole.size() / 2);
}

std::filesystem::path shared_gltf(const std::string& name) {
  return test::shared_folder() / "data/maps" / name;
}

TEST(OutsideGltf, HasTheTrianglesAndExtentsThatAnIndependentLoaderFinds) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<std::tuple<std::string, std::size_t, glm::vec3>> expected{
      {"bridges.glb", 7158, {28.0, 4.7, 14.0}},
      {"bridges.draco.glb", 7158, {28.0, 4.7, 14.0}},
      {"bridges.instanced.glb", 7158, {28.0, 4.7, 14.0}},
      {"bridges.meshopt.glb", 7158, {28.0, 4.7, 14.0}},
      {"dungeon.gltf", 10133, {74.3, 40.2, 98.9}},
      {"level.glb", 1612, {18.3, 4.4, 15.5}},
      {"tower-small.glb", 3093, {3.0, 6.7, 3.0}},
      {"truck_town/town_model.gltf", 30477, {2048, 22.4, 2048}}};
  for (const auto& [name, triangles, extent_m] : expected) {
    const std::filesystem::path path = shared_gltf("gltf/" + name);
    const GltfLevel level = parse_gltf(test::read_file(path), path.parent_path(), {}).value();
    EXPECT_EQ(level.scene.triangles.size(), triangles) << name;
    EXPECT_TRUE(level.objects.empty()) << name;
    const Bounds bounds = bounds_of_scene(level.scene);
    for (const int axis : {0, 1, 2}) {
      EXPECT_NEAR((bounds.high - bounds.low)[axis], extent_m[axis], 0.051) << name;
    }
  }
}

// The greatest difference between the lengths of a route on two meshes, as a share of the first.
float greatest_difference(const Mesh& first, const Mesh& second, float second_higher_m = 0) {
  const Router first_router(first);
  const Router second_router(second);
  const auto on_second = [&](const GroundPoint& point) {
    return second.nearest(point.position + glm::vec3(0, second_higher_m, 0), 1).value();
  };
  Random random(1, 0, 0);
  float greatest = 0;
  for (int route = 0; route < 300; ++route) {
    const GroundPoint from = first.random_point(random);
    const GroundPoint to = first.random_point(random);
    const float first_m = first_router.find(from, to).length_m;
    const float second_m = second_router.find(on_second(from), on_second(to)).length_m;
    greatest = std::max(greatest, std::abs(second_m - first_m) / first_m);
  }
  std::cout << "routes differ by at most " << 100 * greatest << "%\n";
  return greatest;
}

TEST(OutsideGltf, GivesTheRoutesOfTheSameLevelAsObj) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto mesh_of = [](const std::string& name, std::optional<float> scale = {}) {
    return load_level(shared_gltf(name), {.scene = {.scale = scale}, .cache_folder = {}})
        .value()
        .mesh;
  };
  EXPECT_LE(greatest_difference(mesh_of("mesh/dungeon.obj"), mesh_of("gltf/dungeon.gltf")), 0.01);
  // This copy is a fifth of the size, and lies higher.
  EXPECT_LE(
      greatest_difference(mesh_of("mesh/nav_test.obj"), mesh_of("gltf/level.glb", 5), 3.7018F),
      0.01);
}

// Most of its meshes are inside out.
TEST(OutsideGltf, TheBridgesCanBeCrossedHoweverTheyAreStored) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string form : {"", ".draco", ".instanced", ".meshopt"}) {
    const Level level = load_level(shared_gltf("gltf/bridges" + form + ".glb"), uncached()).value();
    const Route route = route_between<glm::vec3>(level.mesh, {7, 1, -3}, {1, 1, -3});
    EXPECT_TRUE(route.found) << form;
    EXPECT_NEAR(route.length_m, 6.1, 0.3) << form;
  }
}

// The number of files in the folder. Each must load, and its routes must be walkable.
int count_walkable_files(const std::string& folder, LevelOptions options) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_gltf(folder))) {
    if (entry.path().extension() != ".glb" && entry.path().extension() != ".gltf") continue;
    // This is one cube, whose top is too small to be kept as ground at its own size.
    options.scene.scale = entry.path().stem() == "gltf_extras" ? std::optional(2.0F) : std::nullopt;
    const absl::StatusOr<Level> level = load_level(entry.path(), options);
    EXPECT_TRUE(level.ok()) << level.status();
    if (!level.ok()) continue;
    const Mesh& mesh = level->mesh;
    EXPECT_TRUE(is_sound(mesh)) << entry.path();
    const Router router(mesh);
    Random random(1, 0, 0);
    for (int query = 0; query < 100; ++query) {
      const GroundPoint from = mesh.random_point(random);
      EXPECT_TRUE(is_walkable(mesh, router.find(from, mesh.random_point(random)))) << entry.path();
    }
    ++count;
  }
  return count;
}

TEST(OutsideGltf, EveryOneLoadsAndCanBeWalked) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_EQ(count_walkable_files("finished", {.scene = {.baked = true}, .cache_folder = {}}), 2);
  EXPECT_EQ(count_walkable_files("gltf", uncached()), 10);
}

}  // namespace
}  // namespace townsfolk::nav::checks
