#include "tests/nav/level/level_checks.h"

namespace townsfolk::nav::checks {
namespace {

// Groups of open cells that share sides.
std::uint32_t count_regions(Grid grid) {
  std::uint32_t regions = 0;
  for (int cell = 0; cell < grid.columns * grid.rows; ++cell) {
    regions += grid.open[cell];
    for (std::vector<glm::ivec2> todo{{cell % grid.columns, cell / grid.columns}}; !todo.empty();) {
      const glm::ivec2 at = todo.back();
      todo.pop_back();
      if (!grid.is_open(at.x, at.y)) continue;
      grid.open[at.y * grid.columns + at.x] = 0;
      todo.insert(todo.end(),
                  {{at.x + 1, at.y}, {at.x - 1, at.y}, {at.x, at.y + 1}, {at.x, at.y - 1}});
    }
  }
  return regions;
}

TEST(GridBake, OpenGroundIsOnePolygonShrunkByTheRadius) {
  const Mesh mesh = open_ground({120, 80}).value();
  EXPECT_EQ(mesh.polygon_count(), 1);
  EXPECT_EQ(mesh.bounds().low, glm::vec3(0.25F, 0, 0.25F));
  EXPECT_EQ(mesh.bounds().high, glm::vec3(119.75F, 0, 79.75F));
}

TEST(GridBake, ADoorOfOneMetreLeavesHalfAMetreForTheCentre) {
  const Mesh mesh =
      bake_grid(draw_grid({".....", ".....", "##.##", ".....", "....."}), {1, 1}).value();
  EXPECT_EQ(mesh.component_count(), 1);
  EXPECT_TRUE(mesh.nearest(glm::vec2(2.25F, 2.5F), 0));
  EXPECT_TRUE(mesh.nearest(glm::vec2(2.75F, 2.5F), 0));
  EXPECT_FALSE(mesh.nearest(glm::vec2(2.24F, 2.5F), 0));
}

TEST(GridBake, AGapNarrowerThanTheBodyIsShut) {
  const Grid grid = draw_grid({".....", ".....", "##.##", ".....", "....."});
  EXPECT_EQ(bake_grid(grid, {1, 1}, 0.6F)->component_count(), 2);
  EXPECT_EQ(bake_grid(draw_grid({".#", "#."}), {1, 1}, 0)->component_count(), 2);
}

TEST(GridBake, NeverGainsGroundOrLosesAPassage) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Grid grid = strewn_grid(40, seed);
    const float cell_m = std::array{1.0F, 2.0F, 0.5F, 0.3F}[seed % 4];
    const Mesh mesh = bake_grid(grid, glm::vec2(cell_m)).value();
    ASSERT_TRUE(is_sound(mesh)) << seed;
    for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
      for (const Edge& a : mesh.edges(polygon)) {
        for (const Edge& b : mesh.edges(polygon)) {
          ASSERT_TRUE(is_clear(grid, cell_m, kBodyRadiusM, a.start, b.start)) << seed;
        }
      }
    }
    if (cell_m < 1) continue;
    EXPECT_EQ(mesh.component_count(), count_regions(grid)) << seed;
    for (int cell = 0; cell < 40 * 40; ++cell) {
      const glm::vec2 centre = (glm::vec2(cell % 40, cell / 40) + 0.5F) * cell_m;
      ASSERT_TRUE(grid.open[cell] == 0 || mesh.nearest(centre, 1.25F * cell_m)) << seed;
    }
  }
}

TEST(GridBake, AStaircaseBecomesOneSlantingWall) {
  Grid grid{64, 64};
  for (int cell = 0; cell < 64 * 64; ++cell)
    grid.open.push_back(cell % 64 * 2 > cell / 64 * 3 - 70);
  EXPECT_LE(bake_grid(grid, {1, 1})->polygon_count(), 5);
}

TEST(GridBake, RefusesWhatItCannotHold) {
  EXPECT_TRUE(fails_with(open_ground({20'000, 10}).status(), "the limit is 16384 m"));
  EXPECT_TRUE(fails_with(open_ground({NAN, 10}).status(), "too small"));
  EXPECT_TRUE(fails_with(open_ground({0.4F, 10}).status(), "no ground wide enough"));
  EXPECT_TRUE(fails_with(open_ground({10, 10}, -1).status(), "radius must be from 0 to 5 m"));
}

TEST(GridMap, ReadsCellsWhicheverWayLinesEnd) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (const char* line : {"type octile", "width 3", "height 2", "map", ".G@", "T█S"}) {
      text.append(line).append(end);
    }
    EXPECT_EQ(parse_grid_map(text).value().open, draw_grid({"..#", "##."}).open);
  }
}

TEST(GridMap, NamesTheLineAndTheCause) {
  const auto status_of = [](const std::string& rows) {
    return parse_grid_map("type octile\nheight 2\nwidth 3\nmap\n" + rows).status();
  };
  EXPECT_TRUE(fails_with(status_of("...\n.."), "line 6: the file ends after 1 of its 2 rows"));
  EXPECT_TRUE(fails_with(status_of("....\n...\n"), "line 5: this row has 4 cells"));
  EXPECT_TRUE(fails_with(status_of("...\n...\n...\n"), "more rows than the `height`"));
  EXPECT_TRUE(fails_with(parse_grid_map("height 99999\n").status(), "from 1 to 8192"));
  EXPECT_TRUE(fails_with(parse_grid_map("type octile\nheight 2\n").status(), "truncated"));
}

}  // namespace
}  // namespace townsfolk::nav::checks
