#include <fmt/core.h>

#include "base/file_scope.h"
#include "tests/nav/level/tile_map_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

// The values of an IntGrid layer are numbered from 1.
std::string ldtk_definition(std::string_view name,
                            std::initializer_list<std::string_view> values = {},
                            std::string_view type = "IntGrid") {
  std::string list;
  int number = 0;
  for (const std::string_view value : values) {
    ++number;
    list += fmt::format(R"({}{{"value":{},"identifier":"{}","groupUid":{}}})",
                        list.empty() ? "" : ",", number, value, value == "lake" ? 1 : 0);
  }
  return fmt::format(R"({{"__type":"{}","identifier":"{}","gridSize":16,"intGridValues":[{}],)"
                     R"("intGridValuesGroups":[{{"uid":1,"identifier":"wet"}}]}})",
                     type, name, list);
}

std::string ldtk_layer(std::string_view name, std::string_view type, std::string_view content,
                       int offset_px = 0, int grid_px = 16) {
  return fmt::format(R"({{"__identifier":"{}","__type":"{}","__gridSize":{},"__pxTotalOffsetX":{},)"
                     R"("__pxTotalOffsetY":0,{}}})",
                     name, type, grid_px, offset_px, content);
}

std::string ldtk_values(std::string_view name, std::string_view values, int rows = 1,
                        int offset_px = 0, int grid_px = 16) {
  return ldtk_layer(name, "IntGrid",
                    fmt::format(R"("__cWid":{},"__cHei":{},"intGridCsv":[{}])",
                                (std::ranges::count(values, ',') + 1) / rows, rows, values),
                    offset_px, grid_px);
}

std::string ldtk_level(std::string_view name, std::string_view layers, glm::ivec2 size = {4, 1},
                       glm::ivec3 at = {0, 0, 0}) {
  return fmt::format(R"({{"identifier":"{}","worldX":{},"worldY":{},"worldDepth":{},"pxWid":{},)"
                     R"("pxHei":{},"layerInstances":[{}]}})",
                     name, 16 * at.x, 16 * at.y, at.z, 16 * size.x, 16 * size.y, layers);
}

std::string ldtk_world(std::string_view levels, std::string_view layout = "Free") {
  return fmt::format(R"("worldLayout":"{}","levels":[{}])", layout, levels);
}

std::string ldtk_project(std::string_view definitions, std::string_view world) {
  return fmt::format(
      R"({{"jsonVersion":"1.5.3","defaultGridSize":16,"defs":{{"layers":[{}]}},{}}})", definitions,
      world);
}

std::string ldtk_of_one_level(std::string_view definitions, std::string_view layers,
                              glm::ivec2 size = {4, 1}) {
  return ldtk_project(definitions, ldtk_world(ldtk_level("Town", layers, size)));
}

std::string ldtk_of_walls(std::string_view world) {
  return ldtk_project(ldtk_definition("Collisions", {""}), world);
}

std::string ldtk_room(std::string_view name, std::string_view values, glm::ivec3 at = {0, 0, 0}) {
  return ldtk_level(name, ldtk_values("Collisions", values), {2, 1}, at);
}

// The cells, and then the warnings or the error.
std::string read_ldtk(const std::string& text, const LevelOptions& options = {}) {
  const absl::StatusOr<TileMap> map = parse_ldtk(text, {}, options);
  if (!map.ok()) return std::string(map.status().message());
  std::string result = drawn(*map);
  for (const std::string& warning : map->warnings) result += "; " + warning;
  return result;
}

testing::AssertionResult ldtk_says(const std::string& result, std::string_view words) {
  if (result.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result;
}

TEST(Ldtk, UsualNamesSayWhatBlocks) {
  const auto named = [](std::string_view layer, std::initializer_list<std::string_view> values) {
    return read_ldtk(
        ldtk_of_one_level(ldtk_definition(layer, values), ldtk_values(layer, "0,1,2,3")));
  };
  EXPECT_EQ(named("Collisions", {"", "lake", "floor"}), ".##.");
  EXPECT_EQ(named("Terrain", {"floor", "Walls", "road"}), "..#.");
  EXPECT_TRUE(ldtk_says(
      named("Terrain", {"house", "Walls", "road"}),
      "..#.; no name says whether these IntGrid values block, so they do not: 'Terrain/house'."));
  EXPECT_TRUE(ldtk_says(
      named("Terrain", {"", "lake", "road"}),
      ".##.; no name says what blocks, so these IntGrid values do: 'Terrain/1', 'Terrain/lake'"));
  EXPECT_TRUE(ldtk_says(named("Terrain", {"floor", "grass", "road"}), "....; nothing blocks"));
}

TEST(Ldtk, ACostThatBlocksOneValueOpensNoOther) {
  const std::string text = ldtk_of_one_level(ldtk_definition("Land", {"stone", "lake", "road"}),
                                             ldtk_values("Land", "0,1.0,2,3"));
  EXPECT_TRUE(
      ldtk_says(read_ldtk(text, {.costs = {{"lake", kBlockedCost}}}), ".##.; no name says"));
}

TEST(Ldtk, LayerAndCostsSayOtherwise) {
  const std::string text = ldtk_of_one_level(
      ldtk_definition("Fences", {""}) + "," + ldtk_definition("Land", {"wall", "lake", "mud"}) +
          "," + ldtk_definition("Paving", {}, "Tiles"),
      ldtk_values("Fences", "0,0,0,0,1,0") + "," + ldtk_values("Land", "0,1,2,3,3,0") + "," +
          ldtk_layer("Paving", "Tiles", R"("gridTiles":[{"px":[48,0]},{"px":[80,0]}])"),
      {6, 1});
  EXPECT_TRUE(ldtk_says(read_ldtk(text), ".#....; no name says whether"));
  EXPECT_EQ(read_ldtk(text, {.layer = "fences"}), "....#.");
  EXPECT_EQ(read_ldtk(text, {.layer = "Paving"}), "...#.#");
  EXPECT_TRUE(ldtk_says(
      read_ldtk(text, {.costs = {{"mud", 3}, {"wet", kBlockedCost}, {"Paving", 2}}}), ".##332; "));
  EXPECT_TRUE(
      ldtk_says(read_ldtk(text, {.costs = {{"1", 5}, {"Fences/1", kBlockedCost}}}), ".5..#.; "));
  EXPECT_EQ(read_ldtk(text, {.costs = {{"0", kBlockedCost}}}), "##...#");
  EXPECT_TRUE(
      ldtk_says(read_ldtk(text, {.layer = "Fence"}), "layers are: 'Fences', 'Land', 'Paving'"));
  EXPECT_TRUE(ldtk_says(read_ldtk(text, {.costs = {{"sand", 2}}}), "no such IntGrid value"));
}

TEST(Ldtk, ALayerHasItsOwnOffsetAndGrid) {
  const auto with = [](std::string_view values, int offset_px, int grid_px) {
    return read_ldtk(ldtk_of_one_level(ldtk_definition("Walls", {""}),
                                       ldtk_values("Walls", values, 1, offset_px, grid_px),
                                       {2, 1}));
  };
  EXPECT_EQ(with("1,0", 16, 16), ".#");
  EXPECT_EQ(with("1,0", 8, 16), ".##. .##.");
  EXPECT_EQ(with("0,0,1,0", 0, 8), "..#. ....");
}

TEST(Ldtk, LevelsLieAsTheLayoutSays) {
  const std::string levels =
      ldtk_room("A", "0,1", {-1, 0, 0}) + "," + ldtk_room("B", "0,0", {0, 1, 0});
  EXPECT_EQ(read_ldtk(ldtk_of_walls(ldtk_world(levels))), ".## #..");
  EXPECT_EQ(parse_ldtk(ldtk_of_walls(ldtk_world(levels)), {}, {})->grid.origin, glm::ivec2(-1, 0));
  EXPECT_EQ(read_ldtk(ldtk_of_walls(ldtk_world(levels, "LinearHorizontal"))), ".#..");
  EXPECT_EQ(read_ldtk(ldtk_of_walls(ldtk_world(levels, "LinearVertical"))), ".# ..");
  EXPECT_TRUE(ldtk_says(read_ldtk(ldtk_of_walls(ldtk_world(levels + "," + ldtk_room("C", "0,0")))),
                        "'C' overlaps level 'A'"));
}

TEST(Ldtk, KeysChooseAWorldADepthOrALevel) {
  const std::string text = ldtk_of_walls(fmt::format(
      R"("levels":[],"worlds":[{{"identifier":"Town",{}}},{{"identifier":"Mine",{}}}])",
      ldtk_world(ldtk_room("Cellar", "1,0", {0, 0, -1}) + "," + ldtk_room("Street", "0,1")),
      ldtk_world(ldtk_room("Shaft", "0,0", {5, 5, 0}))));
  EXPECT_EQ(read_ldtk(text),
            ".#; only the first world is read. Set `world` to one of: 'Town', 'Mine'; only the "
            "levels at depth 0 are read. Set `depth` to one of: -1, 0");
  EXPECT_EQ(read_ldtk(text, {.part = {.world = "town", .depth = -1}}), "#.");
  EXPECT_EQ(read_ldtk(text, {.part = {.level = "Cellar"}}), "#.");
  EXPECT_EQ(parse_ldtk(text, {}, {.part = {.world = "Mine"}})->grid.origin, glm::ivec2(5, 5));
  EXPECT_EQ(parse_ldtk(text, {}, {.part = {.level = "Shaft"}})->grid.origin, glm::ivec2(0, 0));
  EXPECT_TRUE(ldtk_says(read_ldtk(text, {.part = {.world = "Sea"}}), "worlds are: 'Town', 'Mine'"));
  EXPECT_TRUE(ldtk_says(read_ldtk(text, {.part = {.world = "Mine", .level = "Street"}}),
                        "levels are: 'Shaft'"));
  EXPECT_TRUE(ldtk_says(read_ldtk(text, {.part = {.depth = 3}}), "no level is at depth 3"));
  EXPECT_TRUE(fails_with(load_bytes(tiled_text({2, 2}, ""), {.part = {.depth = 0}}).status(),
                         "only an LDtk project"));
}

TEST(Ldtk, SeparateLevelFilesAreReadAndSaved) {
  const test::ScratchFolder folder;
  const auto project = folder.write(
      "town.ldtk",
      ldtk_of_walls(ldtk_world(
          R"({"identifier":"A","worldX":0,"worldY":0,"pxWid":32,"pxHei":16,"layerInstances":null,"externalRelPath":"town/A.ldtkl"})")));
  EXPECT_TRUE(fails_with(load_level(project, uncached()).status(),
                         "level 'A': its file 'town/A.ldtkl': there is no such file"));
  const auto file = folder.write("town/A.ldtkl", ldtk_room("A", "1,0"));
  EXPECT_TRUE(fails_with(load_level(file, uncached()).status(),
                         "Give the .ldtk file, and set `level` to 'A'"));
  base::FileCopies copies;
  for (const auto mode : {base::FileScope::Mode::kCopy, base::FileScope::Mode::kReadCopies}) {
    const base::FileScope scope(mode, folder.path(), copies);
    EXPECT_EQ(load_level(project, uncached()).value().mesh.bounds().low.x, 1.25F);
    std::filesystem::remove(file);
  }
}

std::string ldtk_entity(int x_px, int y_px, std::string_view fields = "",
                        std::string_view tags = "") {
  return fmt::format(R"({{"__identifier":"Stall","__pivot":[0.5,1],"__tags":[{}],"width":16,)"
                     R"("height":16,"px":[{},{}],"fieldInstances":[{}]}})",
                     tags, x_px, y_px, fields);
}

std::string ldtk_with_entities(const std::string& entities, int offset_px = 0) {
  return ldtk_of_one_level(
      ldtk_definition("Things", {}, "Entities") + "," + ldtk_definition("Walls", {""}),
      ldtk_layer("Things", "Entities", fmt::format(R"("entityInstances":[{}])", entities),
                 offset_px) +
          "," + ldtk_values("Walls", "0,0,0,0,0,0,0,0,1,1,1,1", 3),
      {4, 3});
}

TEST(Ldtk, EntitiesBecomeObjectsWithTheirFields) {
  const std::string entities =
      ldtk_entity(8, 16,
                  R"({"__identifier":"Name","__value":"鱼"},{"__identifier":"capacity","__value":3},
          {"__identifier":"key","__value":null},{"__identifier":"facing","__value":"West"},
          {"__identifier":"tags","__value":["food","wet"]})",
                  R"("shop")") +
      "," + ldtk_entity(24, 16, R"({"__identifier":"patrol","__value":[{"cx":2,"cy":1}]})") + "," +
      ldtk_entity(40, 16, "", R"("solid")");
  const TileMap map = parse_ldtk(ldtk_with_entities(entities, 16), {}, {.cell_m = 2}).value();
  const LevelObject& stall = map.objects.at(0);
  EXPECT_EQ(stall.name + stall.class_name + stall.layer, "鱼StallThings");
  EXPECT_EQ(stall.centre, glm::vec2(3, 1));
  EXPECT_EQ(stall.radius_m, 1);
  EXPECT_NEAR(std::cos(*stall.facing_rad), -1, 1e-6);
  EXPECT_EQ(stall.properties,
            (decltype(stall.properties){
                {"Name", "鱼"}, {"capacity", "3"}, {"facing", "West"}, {"tags", "shop,food,wet"}}));
  EXPECT_EQ(map.objects.at(1).points, (std::vector<glm::vec2>{{5, 1}, {7, 3}}));
  EXPECT_EQ(drawn(map), "...# .... ####");
  EXPECT_EQ(read_ldtk(ldtk_with_entities(entities), {.costs = {{"Stall", 4}}}), "444. .... ####");
}

TEST(Ldtk, WarnsOfASideView) {
  const auto at_height = [](int y_px) {
    return ldtk_with_entities(ldtk_entity(8, y_px) + "," + ldtk_entity(24, y_px) + "," +
                              ldtk_entity(40, y_px));
  };
  EXPECT_TRUE(ldtk_says(read_ldtk(at_height(32)), "from the side, because 3 of its 3 entities"));
  EXPECT_EQ(read_ldtk(at_height(32), {.layer = "Walls"}), ".... .... ####");
  EXPECT_EQ(read_ldtk(at_height(16)), ".... .... ####");
  EXPECT_TRUE(ldtk_says(read_ldtk(ldtk_of_one_level(ldtk_definition("Walls", {"dirt", "ladder"}),
                                                    ldtk_values("Walls", "0,1,2,0"))),
                        "from the side, because it has 'ladder'"));
}

TEST(Ldtk, NamesWhatIsWrong) {
  const auto of_levels = [](const std::string& levels) {
    return read_ldtk(ldtk_of_walls(ldtk_world(levels)));
  };
  EXPECT_TRUE(fails_with(load_bytes(ldtk_of_walls("").substr(0, 60)).status(),
                         "truncated. Save it again from LDtk"));
  EXPECT_TRUE(ldtk_says(of_levels(""), "the world has 0 levels"));
  EXPECT_TRUE(ldtk_says(of_levels(R"({"identifier":"A"})"), "level 'A' has no position or size"));
  EXPECT_TRUE(ldtk_says(of_levels(ldtk_room("A", R"(0,"1")")),
                        "level 'A': layer 'Collisions': `intGridCsv`"));
  EXPECT_TRUE(
      ldtk_says(of_levels(ldtk_level("A", ldtk_values("Collisions", "0,0,0", 2))), "`intGridCsv`"));
  EXPECT_TRUE(ldtk_says(of_levels(ldtk_level("A", ldtk_values("Other", "0"))), "`defs.layers`"));
  EXPECT_TRUE(
      ldtk_says(of_levels(ldtk_room("A", "0,0") + "," + ldtk_room("B", "0,0", {9000, 0, 0})),
                "from 1 to 8192"));
  EXPECT_TRUE(ldtk_says(read_ldtk(ldtk_with_entities(ldtk_entity(1'000'000, 0))),
                        "entity 'Stall': it is not within"));
}

}  // namespace
}  // namespace townsfolk::nav::checks
