// What tilesets, properties and costs make of a Tiled map.
#include <fmt/core.h>

#include <numbers>

#include "base/file_scope.h"
#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/tile_map_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

// Tile 2 is solid, 3 has a collision shape in its top left, 4 is mud and 5 is solid water.
constexpr std::string_view kTilesetTiles = R"(
    <tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
    <tile id="2"><objectgroup><object x="0" y="0" width="8" height="4"/></objectgroup></tile>
    <tile id="3" type="mud"/>
    <tile id="4" class="water"><properties><property name="solid" value="true"/></properties></tile>)";
constexpr std::string_view kTilesetAsJson =
    R"("tilewidth":16,"tileheight":16,"tilecount":5,"tiles":[
    {"id":1,"properties":[{"name":"collides","type":"bool","value":true}]},
    {"id":2,"objectgroup":{"objects":[{"x":0,"y":0,"width":8,"height":4}]}}])";

std::string tileset_of(std::string_view content = kTilesetTiles, std::string_view attributes = "") {
  return fmt::format(R"(<tileset firstgid="1" tilewidth="16" tileheight="16" {}>{}</tileset>)",
                     attributes, content);
}

std::string row_of_tiles(std::string_view name, std::string_view tiles,
                         std::string_view more = "") {
  return fmt::format(
      R"(<layer name="{}" width="{}" height="1">{}<data encoding="csv">{}</data></layer>)", name,
      std::ranges::count(tiles, ',') + 1, more, tiles);
}

std::string property_list(std::string_view name, std::string_view value) {
  return fmt::format(R"(<properties><property name="{}" value="{}"/></properties>)", name, value);
}

TileMap read_row(int tiles, const std::string& content, const LevelOptions& options = {}) {
  return parse_tiled(tiled_text({tiles, 1}, content), {}, options).value();
}

TEST(TiledTilesets, ATileThatDoesNotCollideIsOpenInTheBlockingLayer) {
  const std::string tileset =
      tileset_of(R"(<tile id="1">)" + property_list("collides", "false") + "</tile>");
  EXPECT_EQ(drawn(read_row(3, tileset + row_of_tiles("Collision", "0,1,2"))), ".#.");
}

TEST(TiledTilesets, AMapWithoutSolidityBlocksOnlyByItsBlockingLayer) {
  const std::string walls = row_of_tiles("Collision", "1,0,0,0");
  const std::string text =
      tiled_text({4, 1}, tileset_of() + row_of_tiles("Land", "1,2,3,5") + walls);
  EXPECT_EQ(drawn(parse_tiled(tiled_map_without_solidity(text).value(), {}, {}).value()), "#...");
  EXPECT_EQ(tiled_map_without_solidity(tiled_text({4, 1}, walls)), std::nullopt);
}

TEST(TiledTilesets, InheritedPropertiesAreLimitedAndSizesAreNumbers) {
  std::string objects;
  for (int object = 0; object < 300; ++object) objects += R"(<object gid="1" x="0" y="16"/>)";
  const std::string tileset = tileset_of(
      R"(<tile id="0">)" + property_list("story", std::string(1 << 20, 'a')) + "</tile>");
  const auto status_of = [](const std::string& content) {
    return parse_tiled(tiled_text({2, 1}, content), {}, {}).status();
  };
  EXPECT_TRUE(
      fails_with(status_of(tileset + "<objectgroup>" + objects + "</objectgroup>"), "256 MiB"));
  EXPECT_TRUE(fails_with(status_of(R"(<objectgroup><object width="n/a"/></objectgroup>)"),
                         "`width` is not a number"));
}

TEST(TiledTilesets, ARouteGoesRoundSolidTiles) {
  const std::string tiles =
      tiles_text({20, 20}, [](int x, int y) { return x == 5 && y < 10 ? 2 : 1; });
  const Level level =
      load_bytes(tiled_text({20, 20}, tileset_of() + tiled_layer("Terrain", {20, 20}, tiles)))
          .value();
  EXPECT_NEAR(route_between<glm::vec2>(level.mesh, {3, 3}, {8, 3}).length_m, 16.4, 0.1);
  EXPECT_TRUE(level.warnings.empty());
}

TEST(TiledTilesets, SolidHasItsUsualSpellings) {
  const auto blocks = [](std::string_view name, std::string_view value) {
    const std::string tile = fmt::format(R"(<tile id="0">{}</tile>)", property_list(name, value));
    return drawn(read_row(1, tileset_of(tile) + row_of_tiles("Floor", "1"))) == "#";
  };
  for (const char* name : {"collides", "Collision", "is_solid", "isSolid", "blocked"}) {
    EXPECT_TRUE(blocks(name, "true") && blocks(name, "1") && blocks(name, "")) << name;
    EXPECT_FALSE(blocks(name, "false") || blocks(name, "0")) << name;
  }
  EXPECT_TRUE(blocks("walkable", "false"));
  EXPECT_FALSE(blocks("walkable", "true") || blocks("shiny", "true"));
}

TEST(TiledTilesets, ALayerOrAnObjectCanSayThatItIsSolid) {
  EXPECT_EQ(drawn(read_row(2, tileset_of() + row_of_tiles("Roofs", "2,3",
                                                          property_list("collides", "false")))),
            "..");
  EXPECT_EQ(drawn(read_row(2, row_of_tiles("Trees", "0,1", property_list("collides", "true")))),
            ".#");
  const TileMap map = read_row(
      2, fmt::format(
             R"(<objectgroup><object name="well" width="16" height="16">{}</object></objectgroup>)",
             property_list("solid", "true")));
  EXPECT_EQ(drawn(map), "#.");
  EXPECT_EQ(map.objects.at(0).name, "well");
}

TEST(TiledTilesets, EveryWayToStoreOneGivesTheSameGround) {
  const test::ScratchFolder folder;
  folder.write("kit/a.tsx", tileset_of());
  folder.write("kit/a.tsj", fmt::format("{{{}}}", kTilesetAsJson));
  const auto json_with = [](std::string_view tileset) {
    return fmt::format(R"({{"width":2,"height":1,"tilewidth":16,"tileheight":16,
        "tilesets":[{{"firstgid":11,{}}}],
        "layers":[{{"type":"tilelayer","width":2,"height":1,"data":[12,13]}}]}})",
                       tileset);
  };
  const auto tmx_with = [](std::string_view source) {
    return tiled_text({2, 1}, fmt::format(R"(<tileset firstgid="11" source="{}"/>{})", source,
                                          row_of_tiles("", "12,13")));
  };
  for (const std::string& text :
       {tmx_with("kit/a.tsx"), tmx_with("kit/a.tsj"), json_with(R"("source":"kit/a.tsx")"),
        json_with(kTilesetAsJson),
        json_with(R"("tilewidth":16,"tileheight":16,"tileproperties":{"1":{"collides":true}},
                     "tiles":{"2":{"objectgroup":{"objects":[{"width":8,"height":4}]}}})")}) {
    EXPECT_EQ(drawn(parse_tiled(text, folder.path(), {}).value()),
              "######.. ####.... ####.... ####....")
        << text;
  }
}

TEST(TiledTilesets, OneThatCannotBeReadIsAWarning) {
  const test::ScratchFolder folder;
  const std::string text = tiled_text(
      {2, 1}, R"(<tileset firstgid="1" source="a.tsx"/>)" + row_of_tiles("Walls", "1,0"));
  const auto warning = [&] {
    const TileMap map = parse_tiled(text, folder.path(), {}).value();
    EXPECT_EQ(drawn(map), "#.");
    return map.warnings.at(0);
  };
  EXPECT_NE(warning().find("'a.tsx' is left out"), std::string::npos);
  EXPECT_TRUE(fails_with(parse_tiled(text, folder.path(), {.costs = {{"mud", 2}}}).status(),
                         "'a.tsx' is left out"));
  folder.write("a.tsx", tileset_of().substr(0, 90));
  EXPECT_NE(warning().find("truncated"), std::string::npos);
  folder.write(
      "a.tsx",
      tileset_of(
          R"(<tile><objectgroup><object><polygon points="0,x"/></object></objectgroup></tile>)"));
  EXPECT_NE(warning().find("collision shape is damaged"), std::string::npos);
}

TEST(TiledTilesets, ASaveHoldsTheFile) {
  const test::ScratchFolder folder;
  const auto tileset = folder.write("a.tsx", tileset_of());
  const std::string text =
      tiled_text({2, 1}, R"(<tileset firstgid="1" source="a.tsx"/>)" + row_of_tiles("", "2,1"));
  base::FileCopies copies;
  for (const auto mode : {base::FileScope::Mode::kCopy, base::FileScope::Mode::kReadCopies}) {
    const base::FileScope scope(mode, folder.path(), copies);
    EXPECT_EQ(drawn(parse_tiled(text, folder.path(), {}).value()), "#.");
    std::filesystem::remove(tileset);
  }
}

TEST(TiledTilesets, CollisionShapesFollowFlipsAndOffsets) {
  const auto flipped = [](std::uint32_t flags) {
    return drawn(read_row(1, tileset_of() + row_of_tiles("", std::to_string(flags << 29 | 3))));
  };
  EXPECT_EQ(flipped(0b000), "##.. .... .... ....");
  EXPECT_EQ(flipped(0b100), "..## .... .... ....");
  EXPECT_EQ(flipped(0b010), ".... .... .... ##..");
  EXPECT_EQ(flipped(0b001), "#... #... .... ....");
  // Tiled stores a quarter turn clockwise like this.
  EXPECT_EQ(flipped(0b101), "...# ...# .... ....");
  EXPECT_EQ(flipped(0b111), ".... .... ...# ...#");
  EXPECT_EQ(
      drawn(read_row(1, tileset_of(fmt::format(R"(<tileoffset x="4" y="8"/>{})", kTilesetTiles)) +
                            row_of_tiles("", "3"))),
      ".... .... .##. ....");
  EXPECT_EQ(drawn(read_row(1, tileset_of() + row_of_tiles("Walls", "3"))), "#");
}

TEST(TiledTilesets, ALargePictureStandsOnTheBottomLeftOfItsTile) {
  const auto with_tile = [](const std::string& content, std::string_view attributes = "") {
    const std::string tile =
        fmt::format(R"(<tile id="0"><image width="32" height="32"/>{}</tile>)", content);
    return drawn(parse_tiled(tiled_text({3, 2}, tileset_of(tile, attributes) +
                                                    tiled_layer("", {3, 2}, "0,0,0,0,1,0")),
                             {}, {})
                     .value());
  };
  EXPECT_EQ(with_tile(property_list("collides", "true")), ".## .##");
  EXPECT_EQ(with_tile(property_list("collides", "true"), R"(tilerendersize="grid")"), "... .#.");
  EXPECT_EQ(with_tile(R"(<objectgroup><object x="16" width="16" height="16"/></objectgroup>)"),
            "..# ...");
}

TEST(TiledTilesets, ATileObjectFollowsItsAlignment) {
  const auto house = [](std::string_view alignment, std::string_view layer) {
    return tiled_text(
        {20, 20},
        tileset_of("", fmt::format(R"(objectalignment="{}")", alignment)) +
            fmt::format(
                R"(<objectgroup name="{}"><object gid="1" x="128" y="128" width="64" height="64"/></objectgroup>)",
                layer));
  };
  const Mesh mesh = load_bytes(house("topleft", "Collision")).value().mesh;
  EXPECT_NEAR(route_between<glm::vec2>(mesh, {6, 10}, {14, 10}).length_m, 10.2, 0.05);
  for (const auto& [alignment, centre] :
       {std::pair("unspecified", glm::vec2(10, 6)), std::pair("center", glm::vec2(8, 8)),
        std::pair("bottom", glm::vec2(8, 6)), std::pair("topright", glm::vec2(6, 10))}) {
    EXPECT_EQ(parse_tiled(house(alignment, "Houses"), {}, {})->objects.at(0).centre, centre);
  }
}

TEST(TiledTilesets, ATileObjectBlocksByItsScaledAndFlippedShapes) {
  for (const char* layer : {"Collision", "Things"}) {
    EXPECT_EQ(
        drawn(read_row(
            2,
            tileset_of() +
                fmt::format(
                    R"(<objectgroup name="{}"><object gid="2147483651" y="32" width="32" height="32"/></objectgroup>)",
                    layer))),
        "..## ....");
  }
}

TEST(TiledTilesets, AnObjectInheritsFromItsTileAndItsTemplatesTile) {
  const test::ScratchFolder folder;
  folder.write("kit/a.tsx",
               tileset_of(fmt::format(R"(<tileoffset x="16"/><tile id="0" type="stall">{}</tile>)",
                                      property_list("capacity", "1"))));
  folder.write("kit/stall.tx",
               R"(<template><tileset firstgid="1" source="a.tsx"/><object gid="1"/></template>)");
  const std::string text = tiled_text(
      {9, 9}, fmt::format(
                  R"(<tileset firstgid="7" source="kit/a.tsx"/><objectgroup><object gid="7" y="16"/>
         <object gid="7" type="cart">{}</object><object template="kit/stall.tx"/></objectgroup>)",
                  property_list("capacity", "3")));
  const std::vector<LevelObject> objects = parse_tiled(text, folder.path(), {}).value().objects;
  std::string found;
  for (const LevelObject& object : objects)
    found += object.class_name + object.properties.at(0).second;
  EXPECT_EQ(found, "stall1cart3stall1");
  EXPECT_EQ(objects[0].centre, glm::vec2(1.5F, 0.5F));
}

TEST(TiledTilesets, AnObjectFacesByItsPropertyOrItsRotation) {
  const auto turned = [](std::string_view degrees, const std::string& content = "") {
    return read_row(
        1,
        fmt::format(
            R"(<objectgroup name="Collision"/><objectgroup><object rotation="{}">{}</object></objectgroup>)",
            degrees, content));
  };
  constexpr float kQuarter = std::numbers::pi_v<float> / 2;
  EXPECT_FALSE(turned("0").objects.at(0).facing_rad);
  EXPECT_FLOAT_EQ(*turned("90").objects.at(0).facing_rad, kQuarter);
  EXPECT_FLOAT_EQ(*turned("90", property_list("facing", "270")).objects.at(0).facing_rad,
                  -kQuarter);
  EXPECT_FLOAT_EQ(*turned("0", property_list("Facing", "Down")).objects.at(0).facing_rad, kQuarter);
  EXPECT_NE(turned("0", property_list("facing", "the sea")).warnings.at(0).find("'the sea'"),
            std::string::npos);
}

TEST(TiledCosts, ComeFromLayersAndClassesWithTheTopOneLast) {
  const std::string layers = tileset_of() + row_of_tiles("Walls", "0,0,0,0,0,1,4") +
                             row_of_tiles("Terrain", "1,4,4,5,5,1,1") + R"(<group name="Roads">)" +
                             row_of_tiles("Lane", "0,0,1,1,0,1,0") + "</group>";
  const auto costs = [&](std::vector<CostRule> rules) {
    return drawn(read_row(7, layers, {.costs = std::move(rules)}));
  };
  EXPECT_EQ(costs({}), "...####");
  EXPECT_EQ(costs({{"mud", 4}, {"roads", 2}}), ".422##4");
  EXPECT_EQ(costs({{"Terrain", 3}, {"Roads/Lane", 1}}), "33..###");
  EXPECT_EQ(costs({{"water", 9}, {"mud", kBlockedCost}}), ".##99##");
  EXPECT_EQ(costs({{"Walls", 5}}), "...##55");
  EXPECT_TRUE(
      fails_with(parse_tiled(tiled_text({7, 1}, layers), {}, {.costs = {{"sand", 2}}}).status(),
                 "'mud', 'water'"));
}

TEST(TiledCosts, ComeFromTheShapesOfObjects) {
  const std::string objects = R"(<objectgroup name="Fields"><object width="32" height="16"/>
      <object type="pond" x="16" width="16" height="16"/></objectgroup>)";
  EXPECT_EQ(drawn(read_row(3, objects, {.costs = {{"Fields", 2}, {"pond", 7}}})), "27.");
}

}  // namespace
}  // namespace townsfolk::nav::checks
