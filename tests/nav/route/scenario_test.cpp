// Every query of the Moving AI street benchmarks.
#include <sstream>

#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

struct ScenarioQuery {
  glm::vec2 from;
  glm::vec2 to;
  float optimum_m;
};

std::vector<ScenarioQuery> read_scenario(const std::filesystem::path& file) {
  std::istringstream text(test::read_file(file));
  std::vector<ScenarioQuery> queries;
  std::string skipped;
  std::getline(text, skipped);
  for (ScenarioQuery query{}; text >> skipped >> skipped >> skipped >> skipped >> query.from.x >>
                              query.from.y >> query.to.x >> query.to.y >> query.optimum_m;) {
    queries.push_back({query.from + 0.5F, query.to + 0.5F, query.optimum_m});
  }
  return queries;
}

void check_scenario(const Grid& grid, const Router& router,
                    std::span<const ScenarioQuery> queries) {
  const Mesh& mesh = router.mesh();
  double total_m = 0;
  double optimum_m = 0;
  double ratios = 0;
  float worst = 0;
  for (const ScenarioQuery& query : queries) {
    const Route route =
        router.find(mesh.nearest(query.from, 1.25F).value(), mesh.nearest(query.to, 1.25F).value());
    ASSERT_TRUE(is_walkable(mesh, route)) << "query " << &query - queries.data();
    for (std::size_t at = 1; at < route.corners.size(); ++at) {
      ASSERT_TRUE(is_clear(grid, 1, kBodyRadiusM, xz(route.corners[at - 1].point.position),
                           xz(route.corners[at].point.position)));
    }
    EXPECT_LE(route.length_m, 1.2F * query.optimum_m + 1) << "query " << &query - queries.data();
    total_m += route.length_m;
    optimum_m += query.optimum_m;
    ratios += route.length_m / query.optimum_m;
    worst = std::max(worst, (route.length_m - 1) / query.optimum_m);
  }
  EXPECT_LE(total_m, optimum_m);
  EXPECT_LE(ratios, std::ssize(queries));
  std::cout << queries.size() << " queries on " << mesh.polygon_count() << " polygons with "
            << router.table_count() << " tables: " << total_m / optimum_m
            << " of the optimum, and at worst " << worst << " plus a cell\n";
}

TEST(OutsideScenarios, EveryRouteIsFoundShortAndClearOfWalls) {
  SKIP_WITHOUT_SHARED_DATA();
  int scenarios = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(test::shared_folder() / "data")) {
    if (entry.path().extension() != ".scen") continue;
    ++scenarios;
    const std::filesystem::path map = entry.path().parent_path() / entry.path().stem();
    SCOPED_TRACE(map);
    const Grid grid = parse_grid_map(test::read_file(map)).value();
    const Mesh mesh = load_level(map, uncached()).value().mesh;
    ASSERT_TRUE(is_sound(mesh));
    const std::vector<ScenarioQuery> queries = read_scenario(entry.path());
    ASSERT_GT(queries.size(), 500);
    check_scenario(grid, Router(mesh), queries);

    Random random(1, 0, purpose("parks"));
    std::vector<Destination> parks(200);
    for (Destination& park : parks) park = {mesh.random_point(random), 30, 1000};
    check_scenario(grid, Router(mesh, parks), queries);
  }
  EXPECT_GE(scenarios, 3);
}

}  // namespace
}  // namespace townsfolk::nav::checks
