#include <set>
#include <sstream>

#include "server/nav/level/formats/formats.h"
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
