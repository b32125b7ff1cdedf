#include "server/nav/route/portal_graph.h"
#include "tests/nav/crowd/scene.h"
#include "tests/nav/level/level_checks.h"
#include "tests/nav/route/costed_maps.h"
#include "tests/support/files.h"

namespace townsfolk::nav::costed {
namespace {

using checks::fails_with;
using checks::is_sound;
using checks::is_walkable;
using checks::route_between;

void compare_with_dijkstra(const std::string& name, const Grid& grid, float reach_m = 1e6F) {
  const Mesh mesh = bake_grid(grid, {1, 1}).value();
  ASSERT_TRUE(is_sound(mesh));
  const std::vector<CellPair> pairs = random_pairs(grid, mesh, reach_m);
  // The bake may move a border by about a cell, which matters only to a very short route.
  const float allowance =
      reach_m < 1e6F ? std::ranges::max(std::span(grid.area_costs).subspan(1)) : 0;
  const std::array everywhere{Destination{pairs[0].to, 1000, 1000}};
  // Hub labels need more than 400 bytes a node, and a table needs 8.
  const std::size_t for_tables = std::size_t{400} * Router(mesh, {}, 0).graph().count();
  for (const auto& [method, table_bytes] :
       {std::pair("search", std::size_t{0}), std::pair("tables", for_tables),
        std::pair("labels", kRouteTableBytesMax)}) {
    const Router router(mesh, everywhere, table_bytes);
    EXPECT_EQ(router.table_count() > 0, table_bytes == for_tables);
    double worst = 0;
    double sum = 0;
    for (const CellPair& pair : pairs) {
      const Route route = router.find(pair.from, pair.to);
      ASSERT_TRUE(is_walkable(mesh, route));
      const double cost = cost_on_cells(grid, route);
      ASSERT_LE(cost, route.cost * 1.01 + 0.2);
      worst = std::max(worst, cost / (pair.cheapest + allowance));
      sum += cost / pair.cheapest;
    }
    const std::string what = name + ", by " + method;
    scenes::show_figure(what + ", mean", sum / pairs.size());
    scenes::show_figure(what + ", worst", worst);
    EXPECT_LE(worst, 1.05) << what;
  }
}

TEST(SlowCosts, RoutesAreWithinFivePercentOfTheCheapest) {
  for (const std::uint64_t seed : {1, 2}) {
    // The second map of each kind is tried with short routes.
    const float reach_m = seed == 1 ? 1e6F : 30;
    compare_with_dijkstra("roads", roads_through_fields(160, seed), reach_m);
    compare_with_dijkstra("mud", patches_of_mud(160, seed), reach_m);
    compare_with_dijkstra("slanting", slanting_roads(160, seed), reach_m);
  }
}

TEST(OutsideCosts, RoutesInAMarketTownAreWithinFivePercentOfTheCheapest) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string text = test::read_file(test::shared_folder() / "worlds/eelmarket/town.map");
  compare_with_dijkstra("eelmarket",
                        parse_grid_map(text, {{".", 1}, {"G", 1.6F}, {"S", 4}}).value());
}

Level drawn_level(std::initializer_list<std::string_view> rows, std::vector<CostRule> costs,
                  const std::filesystem::path& cache = {}) {
  std::string text = "type octile\nheight " + std::to_string(rows.size()) + "\nwidth " +
                     std::to_string(rows.begin()->size()) + "\nmap\n";
  for (const std::string_view row : rows) text += std::string(row) + '\n';
  return checks::load_bytes(text, {.cell_m = 10, .costs = std::move(costs), .cache_folder = cache})
      .value();
}

TEST(Costs, ACharacterMayBeOpenedOrBlocked) {
  const std::string text = "type octile\nheight 1\nwidth 5\nmap\n.GW\u2248@\n";
  const Grid grid = parse_grid_map(text, {{"G", kBlockedCost}, {"W", 3}, {"\u2248", 1}}).value();
  EXPECT_EQ(grid.open,
            (std::vector<AreaId>{kPlainArea, kBlockedArea, 2, kPlainArea, kBlockedArea}));
  EXPECT_EQ(grid.area_costs[2], 3);
  EXPECT_TRUE(fails_with(parse_grid_map(text, {{"g", 2}}).status(),
                         "no such character. Use one of '.', '@', 'G'"));
}

TEST(Costs, ARouteBendsAtABorderBySnellsLaw) {
  const Level level = drawn_level({"........", "........", "........", "GGGGGGGG", "GGGGGGGG",
                                   "GGGGGGGG", "GGGGGGGG", "GGGGGGGG"},
                                  {{"G", 4.0F / 3}});
  // The sines are 0.8 and 0.6.
  const Route route = route_between(level.mesh, glm::vec2(5, 15), glm::vec2(55, 70));
  ASSERT_EQ(route.corners.size(), 3);
  EXPECT_NEAR(route.corners[1].point.position.x, 25, 0.05);
  EXPECT_NEAR(route.length_m, 75, 0.05);
  EXPECT_NEAR(route.cost, 25 + 50 * 4.0 / 3, 0.01);
}

TEST(Costs, ARouteLeavesItsOwnPolygonForARoad) {
  const Level level = drawn_level({"RRRRRRRRRR", ".........."}, {{"R", 0.1F}});
  ASSERT_EQ(level.mesh.polygon_count(), 2);
  const Route route = route_between(level.mesh, glm::vec2(10, 15), glm::vec2(90, 15));
  EXPECT_EQ(route.corners.size(), 4);
  EXPECT_NEAR(route.cost, 8 + 10 * std::sqrt(0.99), 0.01);
  EXPECT_EQ(route_between(level.mesh, glm::vec2(10, 15), glm::vec2(15, 15)).corners.size(), 2);
}

TEST(Costs, OneCostForAllGroundChangesOnlyTheCost) {
  const Level level = drawn_level({"...", ".@.", "..."}, {{".", 3}});
  const Level plain = drawn_level({"...", ".@.", "..."}, {});
  const Route route = route_between(level.mesh, glm::vec2(5, 14), glm::vec2(25, 14));
  EXPECT_EQ(route.length_m, route_between(plain.mesh, glm::vec2(5, 14), glm::vec2(25, 14)).cost);
  EXPECT_FLOAT_EQ(route.cost, 3 * route.length_m);
}

TEST(Costs, TheCacheKeepsCostsAndTellsThemApart) {
  const test::ScratchFolder cache;
  const auto load = [&](float cost) { return drawn_level({".G"}, {{"G", cost}}, cache.path()); };
  EXPECT_FALSE(load(2).from_cache);
  EXPECT_FALSE(load(3).from_cache);
  const Level again = load(2);
  EXPECT_TRUE(again.from_cache);
  EXPECT_EQ(again.mesh.cost(again.mesh.nearest(glm::vec2(15, 5), 1)->polygon), 2);
}

TEST(Costs, ASlantingRoadBakesToFewPolygons) {
  Grid grid{.columns = 200, .rows = 100, .area_costs = {kBlockedCost, 1, 2}};
  for (int z = 0; z < grid.rows; ++z) {
    for (int x = 0; x < grid.columns; ++x)
      grid.open.push_back(std::abs(0.37 * x + 10 - z) < 3 ? 1 : 2);
  }
  EXPECT_LE(bake_grid(grid, {1, 1}).value().polygon_count(), 24);
}

TEST(Costs, NoiseBakesSoundlyAndNoGroundBecomesCheaper) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, 0, purpose("noise"));
    Grid grid = patches_of_mud(40, seed);
    for (AreaId& cell : grid.open) {
      if (random.below(60) < seed) cell = random.below(4);
    }
    const float radius_m = std::array{0.25F, 0.05F, 0.5F}[seed % 3];
    const Mesh mesh = bake_grid(grid, {1, 1}, radius_m).value();
    ASSERT_TRUE(is_sound(mesh));
    const Router router(mesh);
    for (int trial = 0; trial < 30; ++trial) {
      const Route route = router.find(mesh.random_point(random), mesh.random_point(random));
      ASSERT_TRUE(is_walkable(mesh, route));
      ASSERT_LE(cost_on_cells(grid, route), route.cost * 1.05 + 0.3);
    }
  }
}

TEST(Costs, ALinkIsTakenOnlyIfItIsCheaper) {
  for (const float hall_cost : {0.1F, 2.0F}) {
    MeshData data = scenes::two_floors();
    data.costs = {hall_cost, 1, 1, 1, hall_cost};
    const Mesh mesh(data);
    const Route route = route_between(mesh, glm::vec3(12, 3, 1), glm::vec3(19, 0, 1));
    ASSERT_TRUE(is_walkable(mesh, route));
    EXPECT_EQ(std::ranges::any_of(route.corners, &Corner::by_link), hall_cost < 1);
  }
}

}  // namespace
}  // namespace townsfolk::nav::costed
