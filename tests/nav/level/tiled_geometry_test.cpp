// Where the tiles and shapes of a Tiled map are on the ground.
#include <fmt/core.h>

#include <numbers>

#include "tests/nav/level/tile_map_checks.h"

namespace townsfolk::nav::checks {
namespace {

constexpr std::string_view kIsometricTiles =
    R"(orientation="isometric" tilewidth="64" tileheight="32")";
constexpr float kRoot3 = std::numbers::sqrt3_v<float>;

std::string collision_layer(std::string_view objects) {
  return fmt::format(R"(<objectgroup name="Collision">{}</objectgroup>)", objects);
}

std::string shifted_tiles(std::string_view orientation, int axis, bool is_even) {
  // The hexagons are flatter than regular ones.
  return fmt::format(R"(orientation="{}" tilewidth="64" tileheight="32" hexsidelength="16" )"
                     R"(staggeraxis="{}" staggerindex="{}")",
                     orientation, axis == 0 ? "x" : "y", is_even ? "even" : "odd");
}

bool is_crossed(const std::string& text, glm::vec2 from, glm::vec2 to, float cell_m = 1) {
  const Mesh mesh = load_bytes(text, {.cell_m = cell_m, .cache_folder = {}}).value().mesh;
  return route_between(mesh, from, to).found;
}

TEST(TiledShapes, AFreehandDoorStaysOpen) {
  const std::string walls = collision_layer(R"(<object x="160" y="0" width="32" height="160.5"/>
      <object x="160" y="191.5" width="32" height="448.5"/>)");
  EXPECT_TRUE(
      is_crossed(tiled_text({20, 20}, walls, R"(tilewidth="32" tileheight="32")"), {3, 3}, {8, 3}));
  // The same door among tiles of 4 m, and in a map of 2 km.
  EXPECT_TRUE(is_crossed(tiled_text({5, 5}, walls, R"(tilewidth="128" tileheight="128")"), {3, 3},
                         {8, 3}, 4));
  EXPECT_TRUE(is_crossed(tiled_text({2000, 20}, walls, R"(tilewidth="32" tileheight="32")"), {3, 3},
                         {8, 3}));
  const auto large = parse_tiled(tiled_text({4000, 20}, walls), {}, {});
  EXPECT_NE(large->warnings.at(0).find("rounded to 0.5 m"), std::string::npos);
}

TEST(TiledShapes, AtAnyAngleADoorIsOpenAndAThinWallIsShut) {
  for (int degrees = 0; degrees < 180; degrees += 5) {
    const double angle = degrees * std::numbers::pi / 180;
    const glm::vec2 middle(5 + 0.013 * degrees / 5, 5);
    const glm::vec2 across(-3 * std::sin(angle), 3 * std::cos(angle));
    // Two walls, from either side of the door to beyond the map.
    const auto crossed = [&](double door_m, double thickness_m) {
      std::string walls;
      for (const int side : {-8, 8}) {
        walls += fmt::format(
            R"(<object x="{0}" y="{1}" rotation="{2}"><polygon points="{3},0 {4},0 {4},{5} {3},{5}"/></object>)",
            16 * middle.x, 16 * middle.y, degrees, side * door_m, side * 30, 16 * thickness_m);
      }
      return is_crossed(tiled_text({10, 10}, collision_layer(walls)), middle - across,
                        middle + across);
    };
    for (const double thickness_m : {0.0, 0.03, 1.0}) {
      EXPECT_TRUE(crossed(1, thickness_m)) << degrees << " " << thickness_m;
      EXPECT_FALSE(crossed(0.2, thickness_m)) << degrees << " " << thickness_m;
    }
  }
}

TEST(TiledShapes, ACapsuleHasRoundEnds) {
  const std::string json = R"({"width":6,"height":2,"tilewidth":16,"tileheight":16,"layers":[
      {"type":"objectgroup","name":"Collision","objects":[{"width":96,"height":32,"capsule":true}]}]})";
  for (const std::string& text :
       {json, tiled_text({6, 2}, collision_layer(
                                     R"(<object width="96" height="32"><capsule/></object>)"))}) {
    const TileMap map = parse_tiled(text, {}, {}).value();
    EXPECT_TRUE(is_open_at(map, {0.1F, 0.1F}) && is_open_at(map, {5.9F, 1.9F}));
    EXPECT_FALSE(is_open_at(map, {1, 0.05F}) || is_open_at(map, {0.1F, 1}));
  }
}

TEST(TiledIsometric, ALayersOffsetIsOnTheScreen) {
  const std::string wall =
      tiles_text({20, 20}, [](int x, int y) { return x == 10 && y >= 6 && y < 14 ? 1 : 0; });
  const TileMap map =
      parse_tiled(
          tiled_text({20, 20},
                     tiled_layer("Collision", {20, 20}, wall, R"(offsetx="64" offsety="32")"),
                     kIsometricTiles),
          {}, {})
          .value();
  ASSERT_EQ(std::ranges::count(map.grid.open, kBlockedArea), 8);
  for (int z = 6; z < 14; ++z) EXPECT_FALSE(map.grid.is_open(12, z));
}

TEST(TiledIsometric, ARotationIsOnTheScreen) {
  const LevelObject wall =
      parse_tiled(
          tiled_text(
              {20, 20},
              R"(<objectgroup><object x="320" y="320" width="128" height="16" rotation="90"/></objectgroup>)",
              kIsometricTiles),
          {}, {})
          ->objects.at(0);
  EXPECT_EQ(wall.points.at(0), glm::vec2(10, 10));
  EXPECT_EQ(wall.points.at(1), glm::vec2(13, 15));
  EXPECT_FLOAT_EQ(*wall.facing_rad, std::atan2(5.0F, 3.0F));
}

TEST(TiledIsometric, PicturesStandOnTheirDiamonds) {
  // The shape is the half of the tile's diamond that is nearest to -x.
  const std::string tileset = R"(<tileset firstgid="1" tilewidth="64" tileheight="96">
      <grid orientation="isometric" width="64" height="32"/>
      <tile id="1"><objectgroup><object width="16" height="32"/></objectgroup></tile></tileset>)";
  const TileMap map =
      parse_tiled(
          tiled_text(
              {2, 1},
              tileset + tiled_layer("", {2, 1}, "0,2") +
                  R"(<objectgroup><object gid="1" x="32" y="32" width="64" height="96"/></objectgroup>)",
              kIsometricTiles),
          {}, {})
          .value();
  EXPECT_EQ(drawn(map), "..#. ..#.");
  EXPECT_EQ(map.objects.at(0).centre, glm::vec2(0.5F, 0.5F));
  EXPECT_EQ(map.objects.at(0).radius_m, 0.5F);
}

TEST(TiledStaggered, HasTheGroundOfAnIsometricMap) {
  const auto read = [](int axis, bool is_even) {
    return parse_tiled(
               tiled_text(
                   {3, 3},
                   tiled_layer("Walls", {3, 3}, "0,0,0,0,1,0,0,0,0") +
                       R"(<objectgroup><object x="96" y="16"><point/></object></objectgroup>)",
                   shifted_tiles("staggered", axis, is_even)),
               {}, {.costs = {{"Walls", 2}}})
        .value();
  };
  EXPECT_EQ(drawn(read(1, false)), "##.. #.2. ...# #.##");
  EXPECT_EQ(drawn(read(1, true)), "##.# #... .2.# ..##");
  EXPECT_EQ(drawn(read(0, false)), "#.## ...# #.2. ##..");
  EXPECT_EQ(read(1, false).grid.origin, glm::ivec2(0, -2));
  // The object is in the middle of the second tile of the first row.
  EXPECT_EQ(read(1, false).objects.at(0).centre, glm::vec2(1.5F, -0.5F));
}

// The centres of regular hexagons with sides of 1 m, as the map of shifted_tiles() has them.
glm::vec2 hexagon_centre(glm::ivec2 tile, int axis, bool is_even) {
  const bool is_shifted = (tile[axis] % 2 == 0) == is_even;
  glm::vec2 centre;
  centre[axis] = 1.5F * static_cast<float>(tile[axis]) + (axis == 0 ? 1.2F : 1);
  centre[1 - axis] = kRoot3 * (static_cast<float>(tile[1 - axis]) + (is_shifted ? 1 : 0.5F));
  return centre;
}

TEST(TiledHexagonal, EachHexagonIsOpenOrBlockedAsPainted) {
  const glm::ivec2 size(13, 12);
  const auto tile_at = [](int x, int y) { return (x * 7 + y * y) % 5 == 0 ? 1 : 0; };
  for (int form = 0; form < 4; ++form) {
    const int axis = form / 2;
    const bool is_even = form % 2 == 0;
    const auto read = [&](const std::string& content) {
      return parse_tiled(tiled_text(size, content, shifted_tiles("hexagonal", axis, is_even)), {},
                         {})
          .value();
    };
    const TileMap map = read(tiled_layer("Walls", size, tiles_text(size, tile_at)));
    for (int y = -1; y <= size.y; ++y) {
      for (int x = -1; x <= size.x; ++x) {
        const bool is_open = x >= 0 && y >= 0 && x < size.x && y < size.y && tile_at(x, y) == 0;
        for (const glm::vec2 step : {glm::vec2(0.6F, 0), {-0.6F, 0}, {0, 0.6F}, {0, -0.6F}}) {
          ASSERT_EQ(is_open_at(map, hexagon_centre({x, y}, axis, is_even) + step), is_open)
              << form << ": " << x << ", " << y;
        }
      }
    }
    const TileMap open = read("");
    const auto cells = static_cast<float>(std::ranges::count(open.grid.open, kPlainArea));
    EXPECT_NEAR(cells * open.cell_m.x * open.cell_m.y, 13 * 12 * 1.5 * kRoot3, 2) << form;
  }
}

TEST(TiledHexagonal, ALaneOfSingleHexagonsCanBeWalked) {
  const glm::ivec2 size(3, 40);
  const auto lane = [&](int blocked_row) {
    const std::string walls =
        tiles_text(size, [&](int x, int y) { return x != 1 || y == blocked_row ? 1 : 0; });
    return tiled_text(size,
                      tiled_layer("Walls", size, walls) +
                          R"(<objectgroup><object x="96" y="16"><point/></object></objectgroup>)",
                      shifted_tiles("hexagonal", 1, false));
  };
  const glm::vec2 start = hexagon_centre({1, 0}, 1, false);
  const glm::vec2 goal = hexagon_centre({1, 39}, 1, false);
  EXPECT_TRUE(is_crossed(lane(-1), start, goal));
  EXPECT_FALSE(is_crossed(lane(20), start, goal));
  EXPECT_LT(xz_length(parse_tiled(lane(-1), {}, {})->objects.at(0).centre - start), 1e-5);
}

TEST(TiledHexagonal, AnInfiniteMapKeepsItsShiftsBelowZero) {
  const std::string layer = R"(<layer name="Walls"><data encoding="csv">
      <chunk x="-3" y="-3" width="2" height="2">1,0,0,1</chunk></data></layer>)";
  const TileMap map =
      parse_tiled(
          tiled_text({1, 1}, layer, shifted_tiles("hexagonal", 1, false) + R"( infinite="1")"), {},
          {})
          .value();
  EXPECT_TRUE(is_open_at(map, hexagon_centre({-2, -3}, 1, false) + glm::vec2(0.6F, 0)));
  EXPECT_FALSE(is_open_at(map, hexagon_centre({-3, -3}, 1, false) + glm::vec2(0.6F, 0)));
}

TEST(TiledHexagonal, HasLimits) {
  EXPECT_TRUE(fails_with(
      parse_tiled(tiled_text({1025, 2}, "", shifted_tiles("hexagonal", 1, false)), {}, {}).status(),
      "the limit is 1024 a side"));
  EXPECT_TRUE(fails_with(
      parse_tiled(tiled_text({8000, 900}, "", shifted_tiles("staggered", 1, false)), {}, {})
          .status(),
      "from 1 to 8192"));
  EXPECT_TRUE(fails_with(
      parse_tiled(
          tiled_text({2, 2}, "",
                     R"(orientation="hexagonal" tilewidth="8" tileheight="8" hexsidelength="9")"),
          {}, {})
          .status(),
      "side must fit"));
}

}  // namespace
}  // namespace townsfolk::nav::checks
