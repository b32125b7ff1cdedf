#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

// A tile, a flipped tile, and flip bits with no tile.
constexpr std::array<std::uint32_t, 6> kTiles{0, 7, 0, 0x8000'0002, 0x4000'0000, 0};
constexpr std::string_view kTilesAsCsv = "0,7,0,\n2147483650,1073741824,0";

std::string packed_tiles(std::string_view compression) {
  std::string raw(bytes_of(&kTiles));
  std::string packed(256, '\0');
  if (compression.empty()) {
    packed = raw;
  } else if (compression == "zstd") {
    packed.resize(ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), 1));
  } else {
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(raw.data()),
                    .avail_in = sizeof kTiles,
                    .next_out = reinterpret_cast<Bytef*>(packed.data()),
                    .avail_out = 256};
    deflateInit2(&stream, 1, Z_DEFLATED, compression == "gzip" ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
  }
  return absl::Base64Escape(packed);
}

std::string tmx_map(std::string_view content, std::string_view attributes = "") {
  return fmt::format(R"(<?xml version="1.0"?><map width="3" height="2" tilewidth="16" )"
                     R"(tileheight="16" {}><tileset source="absent.tsx"/>{}</map>)",
                     attributes, content);
}

std::string tmx_layer(std::string_view name, std::string_view data = kTilesAsCsv,
                      std::string_view form = R"(encoding="csv")") {
  return fmt::format(R"(<layer name="{}" width="3" height="2"><data {}>{}</data></layer>)", name,
                     form, data);
}

std::string json_map(std::string_view layers, bool infinite = false) {
  return fmt::format(
      R"({{"width":3,"height":2,"tilewidth":16,"tileheight":16,"infinite":{},"layers":[{}]}})",
      infinite, layers);
}

absl::StatusOr<TileMap> read_tiled(const std::string& text, const std::string& layer = "") {
  return parse_tiled(text, {}, {.layer = layer});
}

bool blocks_the_tiles(const std::string& text, const std::string& layer = "") {
  return read_tiled(text, layer).value().grid.open == draw_grid({".#.", "#.."}).open;
}

TEST(Tiled, EveryEncodingGivesTheSameCells) {
  const std::string head = R"({"type":"tilelayer","name":"Walls","width":3,"height":2,)";
  EXPECT_TRUE(blocks_the_tiles(tmx_map(tmx_layer("Walls"))));
  EXPECT_TRUE(blocks_the_tiles(tmx_map(
      tmx_layer("Walls", R"(<tile/><tile gid="7"/><tile/><tile gid="2"/><tile/><tile/>)", ""))));
  EXPECT_TRUE(blocks_the_tiles(json_map(fmt::format(R"({}"data":[{}]}})", head, kTilesAsCsv))));
  for (const std::string_view compression : {"", "zlib", "gzip", "zstd"}) {
    const std::string data = packed_tiles(compression);
    EXPECT_TRUE(blocks_the_tiles(
        tmx_map(tmx_layer("Walls", "\r\n  " + data + "\r\n",
                          fmt::format(R"(encoding="base64" compression="{}")", compression)))));
    EXPECT_TRUE(blocks_the_tiles(json_map(fmt::format(
        R"({}"encoding":"base64","compression":"{}","data":"{}"}})", head, compression, data))));
  }
}

TEST(Tiled, AnInfiniteMapReachesAsFarAsItIsPainted) {
  const std::string tmx =
      tmx_map(tmx_layer("Walls", R"(<chunk x="-16" y="0" width="3" height="1">0,1,0</chunk>)"
                                 R"(<chunk x="0" y="4" width="2" height="1">1,0</chunk>)"),
              R"(infinite="1")");
  const std::string json = json_map(R"({"type":"tilelayer","name":"Walls","chunks":[
      {"x":-16,"y":0,"width":3,"height":1,"data":[0,1,0]},
      {"x":0,"y":4,"width":2,"height":1,"data":[1,0]}]})",
                                    true);
  for (const std::string& text : {tmx, json}) {
    const Mesh mesh = load_bytes(text).value().mesh;
    EXPECT_EQ(mesh.bounds().low, glm::vec3(-14.75F, 0, 0.25F));
    EXPECT_EQ(mesh.bounds().high, glm::vec3(0.75F, 0, 4.75F));
    EXPECT_FALSE(has_ground(mesh, -14.5F, 0.5F) || has_ground(mesh, 0.5F, 4.5F));
  }
}

TEST(Tiled, ALayerIsNamedByItselfItsGroupOrItsPath) {
  const std::string text =
      tmx_map(tmx_layer("Floor", "1,1,1,1,1,1") + R"(<group name="Town">)" +
              R"(<group name="屋">)" + tmx_layer("Stone ") + "</group></group>");
  for (const char* name : {"stone", "屋", "Town", "Town/屋/Stone"}) {
    EXPECT_TRUE(blocks_the_tiles(text, name)) << name;
  }
  EXPECT_TRUE(fails_with(read_tiled(text, "Stoen").status(),
                         "no layer 'Stoen'. Its layers are: 'Floor', 'Town/屋/Stone '"));
  const TileMap open = read_tiled(text).value();
  EXPECT_EQ(open.grid.open, std::vector<std::uint8_t>(6, 1));
  EXPECT_NE(open.warnings.at(0).find("no layer blocks"), std::string::npos);
  EXPECT_TRUE(
      blocks_the_tiles(tmx_map(tmx_layer("Wall", "1,1,1,1,1,1") + tmx_layer("Collisions"))));
}

TEST(Tiled, ObjectsComeBackInMetres) {
  const std::string tmx = tmx_map(R"(<group name="g" offsetx="16"><objectgroup name="places">
      <object id="1" name="井" class="well" x="0" y="0" width="32" height="16">
        <properties><property name="capacity" type="int" value="4"/></properties></object>
      <object id="2" type="gate" x="8" y="8"><point/></object>
      <object id="3" x="0" y="0" rotation="90"><polyline points="0,0 16,0"/></object>
      <object id="4" gid="5" x="0" y="32" width="16" height="16"/>
      <object id="5" x="0" y="0" width="16" height="16"><ellipse/></object>
      <object id="6" x="0" y="0" width="9" height="9"><text>a label</text></object>
      </objectgroup></group>)");
  const std::string json = json_map(R"({"type":"group","name":"g","offsetx":16,"layers":[
      {"type":"objectgroup","name":"places","objects":[
      {"id":1,"name":"井","class":"well","x":0,"y":0,"width":32,"height":16,
       "properties":[{"name":"capacity","type":"int","value":4}]},
      {"id":2,"type":"gate","x":8,"y":8,"point":true},
      {"id":3,"x":0,"y":0,"rotation":90,"polyline":[{"x":0,"y":0},{"x":16,"y":0}]},
      {"id":4,"gid":5,"x":0,"y":32,"width":16,"height":16},
      {"id":5,"x":0,"y":0,"width":16,"height":16,"ellipse":true},
      {"id":6,"x":0,"y":0,"width":9,"height":9,"text":{"text":"a label"}}]}]})");
  for (const std::string& text : {tmx, json}) {
    const std::vector<LevelObject> objects =
        load_bytes(text, {.cell_m = 2, .cache_folder = {}})->objects;
    ASSERT_EQ(objects.size(), 5);
    EXPECT_EQ(objects[0].name + objects[0].class_name + objects[0].layer, "井wellg/places");
    EXPECT_EQ(objects[0].properties.at(0).second, "4");
    EXPECT_EQ(objects[0].centre, glm::vec2(4, 1));
    EXPECT_EQ(objects[0].radius_m, 1);
    EXPECT_EQ(objects[1].class_name, "gate");
    EXPECT_EQ(objects[1].centre, glm::vec2(3, 1));
    EXPECT_EQ(objects[2].shape, LevelObject::Shape::kPolyline);
    EXPECT_EQ(objects[2].points.at(1), glm::vec2(2, 2));
    EXPECT_EQ(objects[3].centre, glm::vec2(3, 3));
    EXPECT_NEAR(objects[4].radius_m, 1, 0.01);
  }
}

TEST(Tiled, AnObjectTakesAfterItsTemplate) {
  const test::ScratchFolder folder;
  const auto map = folder.write("town.tmx", tmx_map(R"(<objectgroup name="places">
      <object id="1" template="kit/stall.tx" name="fish" x="16" y="0"/></objectgroup>)"));
  EXPECT_TRUE(
      fails_with(load_level(map, uncached()).status(), "'kit/stall.tx': there is no such file"));
  folder.write("kit/stall.tx",
               R"(<template><object name="x" type="stall" width="16" height="16"/></template>)");
  const LevelObject stall = load_level(map, uncached())->objects.at(0);
  EXPECT_EQ(stall.name + " " + stall.class_name, "fish stall");
  EXPECT_EQ(stall.centre, glm::vec2(1.5F, 0.5F));
}

TEST(Tiled, TheShapesOfAnObjectLayerCanBlock) {
  const TileMap map = read_tiled(tmx_map(R"(<objectgroup name="Collision">
      <object x="4" y="4" width="8" height="6"/>
      <object x="32" y="0"><polygon points="0,0 16,0 16,16"/></object>
      <object x="0" y="24"><polyline points="0,0 20,0 20,8"/></object></objectgroup>)"))
                          .value();
  EXPECT_TRUE(map.objects.empty());
  // The cells are an eighth of a tile, and a line is one cell wide.
  EXPECT_EQ(map.grid.open, draw_grid({
                                         "................########",
                                         ".................#######",
                                         "..####............######",
                                         "..####.............#####",
                                         "..####..............####",
                                         ".....................###",
                                         "......................##",
                                         ".......................#",
                                         "........................",
                                         "........................",
                                         "........................",
                                         "........................",
                                         "###########.............",
                                         "..........#.............",
                                         "..........#.............",
                                         "..........#.............",
                                     })
                               .open);
}

TEST(Tiled, NamesWhatIsWrong) {
  const auto status_of = [](const std::string& text) { return read_tiled(text).status(); };
  const auto packed_as = [&](std::string_view data, std::string_view compression) {
    return status_of(tmx_map(tmx_layer(
        "Walls", data, fmt::format(R"(encoding="base64" compression="{}")", compression))));
  };
  EXPECT_TRUE(fails_with(status_of(tmx_map(tmx_layer("Walls")).substr(0, 150)), "truncated"));
  EXPECT_TRUE(fails_with(status_of(json_map("").substr(0, 40)), "truncated"));
  EXPECT_TRUE(fails_with(status_of(R"({"a":1,})"), "line 1: this is not valid JSON"));
  EXPECT_TRUE(fails_with(status_of("{\n\"a\" 1}\n"), "line 2: this is not valid JSON"));
  EXPECT_TRUE(fails_with(status_of(tmx_map(tmx_layer("Walls", "1,2"))),
                         "2 tiles where its size calls for 6"));
  EXPECT_TRUE(fails_with(packed_as("!!", ""), "base64 text is damaged"));
  EXPECT_TRUE(fails_with(packed_as(packed_tiles("zlib"), "zstd"), "zstd data is damaged"));
  EXPECT_TRUE(fails_with(packed_as("AAAA", "lz4"), "'lz4' is not zlib, gzip or zstd"));
  EXPECT_TRUE(
      fails_with(status_of(tmx_map("", R"(orientation="oblique")")), "oblique maps are not"));
  EXPECT_TRUE(fails_with(status_of("<tileset/>"), "a Tiled tileset"));
  EXPECT_TRUE(fails_with(status_of(R"({"name":"package"})"), "not a Tiled map"));
  EXPECT_TRUE(
      fails_with(status_of(R"(<map tilewidth="1" width="9000" height="1"/>)"), "from 1 to 8192"));
  std::string nested;
  for (int depth = 0; depth < 40; ++depth)
    nested = fmt::format(R"({{"type":"group","layers":[{}]}})", nested);
  EXPECT_TRUE(fails_with(status_of(json_map(nested)), "nested more than 32 deep"));
}

}  // namespace
}  // namespace townsfolk::nav::checks
