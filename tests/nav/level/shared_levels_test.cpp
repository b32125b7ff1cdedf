#include <set>
#include <sstream>

#include "server/nav/level/formats/faces.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/scene_level.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

std::filesystem::path shared_map(const std::string& name) {
  return test::shared_folder() / "data/maps" / name;
}

Grid shared_tiles(const std::string& name, const std::string& layer) {
  return parse_tiled(test::read_file(shared_map(name)), {}, {.layer = layer}).value().grid;
}

TEST(OutsideLevels, EveryOneLoadsAndCanBeWalked) {
  SKIP_WITHOUT_SHARED_DATA();
  // The public maps are sorted into a folder for each format.
  const std::set<std::string> formats_read = {"grid", "mesh", "navmesh", "tiled", "ldtk"};
  int levels = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_map(""))) {
    const std::string extension = entry.path().extension();
    const std::string format = *entry.path().lexically_relative(shared_map("")).begin();
    if (entry.is_directory() || extension == ".scen" || extension == ".csv" ||
        extension == ".tsx" || extension == ".ldtkl" || !formats_read.contains(format)) {
      continue;
    }
    SCOPED_TRACE(entry.path());
    const absl::StatusOr<Level> level = load_level(entry.path(), uncached());
    ASSERT_TRUE(level.ok()) << level.status();
    const Mesh& mesh = level->mesh;
    EXPECT_TRUE(is_sound(mesh));
    const Router router(mesh);
    Random random(1, 0, 0);
    for (int query = 0; query < 300; ++query) {
      const GroundPoint from = mesh.random_point(random);
      EXPECT_TRUE(is_walkable(mesh, router.find(from, mesh.random_point(random))));
    }
    std::cout << entry.path().filename().string() << ": " << mesh.polygon_count() << " polygons, "
              << mesh.links().size() << " links, " << mesh.area_m2(0) << " m2 in the largest of "
              << mesh.component_count() << " components\n";
    ++levels;
  }
  EXPECT_GE(levels, 24);
}

TEST(OutsideLevels, EveryObjHasItsTrianglesAndItsExtent) {
  SKIP_WITHOUT_SHARED_DATA();
  // The dungeon's figures and nav_test's count are those of SOURCES.md. The rest were counted from
  // the lines of the files. nav_test is five times as large as its glTF copy, hence the scale.
  const std::vector<std::tuple<std::string, std::size_t, glm::vec3, SceneOptions>> files = {
      {"mesh/dungeon.obj", 10'133, {74.3, 40.2, 98.9}, {}},
      {"mesh/nav_test.obj", 1'612, {18.3, 4.4, 15.5}, {.scale = 0.2F}},
      {"mesh/undulating.obj", 5'202, {98.9, 10.9, 99.2}, {}},
      {"finished/navmesh_demo.obj", 15, {8.7, 0, 8.7}, {.baked = true}}};
  for (const auto& [name, triangles, extent_m, options] : files) {
    SCOPED_TRACE(name);
    const Scene scene = parse_obj(test::read_file(shared_map(name))).value();
    EXPECT_EQ(scene.triangles.size(), triangles);
    for (const int axis : {0, 1, 2}) {
      const auto [low, high] =
          std::ranges::minmax(scene.vertices, {}, [&](glm::vec3 vertex) { return vertex[axis]; });
      EXPECT_NEAR((high - low)[axis] * options.scale.value_or(1), extent_m[axis], 0.05);
    }
    const Level level =
        load_level(shared_map(name), {.scene = options, .cache_folder = {}}).value();
    EXPECT_TRUE(is_sound(level.mesh));
  }
}

// Each real navmesh is saved as triangles with vertices of their own, as an engine exports it.
TEST(OutsideLevels, ANavmeshSavedAsAMeshIsWeldedToTheSameGround) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string name : {"mesh/dungeon.obj", "mesh/nav_test.obj"}) {
    SCOPED_TRACE(name);
    const Mesh first = load_level(shared_map(name), uncached()).value().mesh;
    Scene scene;
    for (std::uint32_t polygon = 0; polygon < first.polygon_count(); ++polygon) {
      std::vector<int> corners;
      for (const Edge& edge : first.edges(polygon)) {
        corners.push_back(static_cast<int>(scene.vertices.size()));
        scene.vertices.push_back(edge.position());
      }
      std::ranges::reverse(corners);
      add_face(scene, corners);
    }
    // A second bake is refused only if it cuts the ground in two.
    if (const auto again = level_of_scene(scene, {}, uncached()); name == "mesh/dungeon.obj") {
      EXPECT_TRUE(fails_with(again.status(), "Set `baked: true`"));
    } else {
      EXPECT_GT(again.value().mesh.area_m2(0), 0.8 * first.area_m2(0));
    }
    const Mesh mesh =
        level_of_scene(scene, {}, {.scene = {.baked = true}, .cache_folder = {}}).value().mesh;
    EXPECT_TRUE(is_sound(mesh));
    EXPECT_NEAR(mesh.area_m2(0), first.area_m2(0), 0.01 * first.area_m2(0));
    const Router router(mesh);
    Random random(1, 0, 0);
    for (int query = 0; query < 300; ++query) {
      const GroundPoint from = mesh.random_point(random);
      ASSERT_TRUE(is_walkable(mesh, router.find(from, mesh.random_point(random))));
    }
  }
}

TEST(OutsideLevels, UnitysNavmeshIsWeldedIntoOnePiece) {
  SKIP_WITHOUT_SHARED_DATA();
  const LevelOptions options{.scene = {.baked = true}, .cache_folder = {}};
  const Mesh mesh = load_level(shared_map("finished/navmesh_demo.obj"), options).value().mesh;
  EXPECT_EQ(mesh.component_count(), 1);
  EXPECT_TRUE(is_walkable(mesh, route_between<glm::vec2>(mesh, {-4, -4}, {4, 4})));
  EXPECT_FALSE(has_ground(mesh, -2, -3.5F));
}

TEST(OutsideLevels, TheVilleBlocksWhatItsOwnTableSays) {
  SKIP_WITHOUT_SHARED_DATA();
  std::istringstream table(test::read_file(shared_map("tiled/the_ville/collision_maze.csv")));
  std::vector<std::uint8_t> open;
  for (std::string cell; std::getline(table, cell, ',');) open.push_back(std::stoi(cell) == 0);
  EXPECT_TRUE(shared_tiles("tiled/the_ville/the_ville_jan7.json", "").open == open);
  EXPECT_TRUE(shared_tiles("tiled/the_ville/the_ville.tmx", "").open == open);
}

TEST(OutsideLevels, OneTileMapInSixEncodingsHasTheSameCells) {
  SKIP_WITHOUT_SHARED_DATA();
  const Grid csv = shared_tiles("tiled/tiled_csv.tmx", "Tile Layer 1");
  EXPECT_EQ(std::ranges::count(csv.open, 0), 161);
  EXPECT_EQ(std::ranges::count(shared_tiles("tiled/tiled_xml.tmx", "Tile Layer 1").open, 0), 70);
  for (const std::string form :
       {"base64", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"}) {
    EXPECT_TRUE(shared_tiles("tiled/tiled_" + form + ".tmx", "Tile Layer 1").open == csv.open)
        << form;
  }
}

// The figures were counted in the files' own JSON.
TEST(OutsideLevels, LdtkProjectsHaveTheirCellsAndEntities) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto figures = [](const std::string& name, const std::string& world) {
    const std::filesystem::path file = shared_map("ldtk/" + name);
    const TileMap map =
        parse_ldtk(test::read_file(file), file.parent_path(), {.part = {.world = world}}).value();
    return std::vector<std::ptrdiff_t>{map.grid.columns, map.grid.rows,
                                       std::ranges::count(map.grid.open, kPlainArea),
                                       std::ssize(map.objects), std::ssize(map.warnings)};
  };
  using Figures = std::vector<std::ptrdiff_t>;
  EXPECT_EQ(figures("Typical_TopDown_example.ldtk", ""), (Figures{64, 16, 661, 21, 0}));
  EXPECT_EQ(figures("SeparateLevelFiles.ldtk", ""), (Figures{45, 15, 624, 0, 0}));
  EXPECT_EQ(figures("multiWorldsTest.ldtk", "Horizontal"), (Figures{80, 16, 1213, 6, 1}));
  EXPECT_EQ(figures("multiWorldsTest.ldtk", "Vertical"), (Figures{16, 48, 256, 3, 1}));
  EXPECT_EQ(figures("multiWorldsTest.ldtk", "Free2D"), (Figures{80, 64, 3499, 1, 1}));
}

TEST(OutsideLevels, TheDungeonIsTheSameHoweverItIsStored) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto walk_m = [](const std::string& name) {
    const Mesh mesh = load_level(shared_map(name), uncached()).value().mesh;
    return route_between<glm::vec3>(mesh, {22.6F, 10.2F, -45.9F}, {6.5F, 10.2F, -18.3F}).length_m;
  };
  const float wide_m = walk_m("navmesh/recast4j_dungeon_all_tiles_navmesh.bin");
  EXPECT_GT(wide_m, 32);
  EXPECT_FLOAT_EQ(walk_m("navmesh/recast4j_dungeon_all_tiles_navmesh_32bit.bin"), wide_m);
  // Those sets were baked for a wider body.
  EXPECT_NEAR(walk_m("mesh/dungeon.obj"), wide_m, 0.1 * wide_m);
}

}  // namespace
}  // namespace townsfolk::nav::checks
