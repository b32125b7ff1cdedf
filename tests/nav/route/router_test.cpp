#include <thread>

#include "server/nav/route/near_search.h"
#include "tests/nav/level/level_checks.h"

namespace townsfolk::nav::checks {
namespace {

// Finds the exact length by Dijkstra's search over every pair of corners that can see each other.
float shortest_walk_m(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to) {
  std::vector<GroundPoint> points{to};
  for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
    for (const Edge& edge : mesh.edges(polygon)) {
      if (edge.is_wall()) points.push_back({edge.position(), polygon});
    }
  }
  points.push_back(from);
  Labels labels;
  labels.restart(points.size());
  Frontier frontier;
  labels.improve(points.size() - 1, 0, kNoNode);
  for (frontier.push(0, points.size() - 1); frontier.lowest_cost() < labels[0].distance_m;) {
    const std::uint32_t at = frontier.pop();
    for (std::uint32_t next = 0; next < points.size(); ++next) {
      const float distance_m =
          labels[at].distance_m + distance_between(points[at].position, points[next].position);
      if (distance_m < labels[next].distance_m &&
          mesh.can_walk_straight(points[at], points[next])) {
        labels.improve(next, distance_m, at);
        frontier.push(distance_m, next);
      }
    }
  }
  return labels[0].distance_m;
}

// Three rooms in a row, with a link from the first into the second, and both ways to the third.
Mesh linked_rooms() {
  const Mesh rooms = bake_grid(draw_grid({"...#...#...", ".#.#.#.#.#."}), {1, 1}).value();
  const auto at = [&](float x) { return rooms.nearest(glm::vec2(x, 1.5F), 0).value(); };
  MeshData data = rooms.data();
  data.links = {{at(2.5F), at(4.5F)}, {at(6.5F), at(8.5F)}, {at(8.5F), at(6.5F)}};
  return Mesh(data);
}

TEST(Router, TurnsAtTheCornersOfAWall) {
  const Mesh mesh = bake_grid(draw_grid({"...", ".#.", ".#."}), {1, 1}).value();
  const Route route = route_between<glm::vec2>(mesh, {0.5F, 2.5F}, {2.5F, 2.5F});
  ASSERT_EQ(route.corners.size(), 4);
  EXPECT_EQ(route.corners[1].point.position, glm::vec3(0.75F, 0, 0.75F));
  EXPECT_EQ(route.corners[2].point.position, glm::vec3(2.25F, 0, 0.75F));
  EXPECT_TRUE(is_walkable(mesh, route));
}

TEST(Router, AnUnreachableGoalGetsNoPartialRoute) {
  const Mesh mesh = bake_grid(draw_grid({"..#.."}), {1, 1}).value();
  const Route route = route_between<glm::vec2>(mesh, {0.5F, 0.5F}, {4.5F, 0.5F});
  EXPECT_FALSE(route.found);
  EXPECT_TRUE(route.corners.empty());
}

TEST(Router, TakesLinksOnlyTheWayTheyLead) {
  const Mesh mesh = linked_rooms();
  EXPECT_EQ(mesh.component_count(), 2);
  const GroundPoint first = mesh.nearest(glm::vec2(0.5F, 1.5F), 0).value();
  const GroundPoint last = mesh.nearest(glm::vec2(10.5F, 1.5F), 0).value();
  const std::vector<Destination> both{{first, 0, 100}, {last, 0, 100}};
  for (const std::size_t table_bytes : {std::size_t{0}, kRouteTableBytesMax}) {
    const Router router(mesh, both, table_bytes);
    const Route route = router.find(first, last);
    EXPECT_TRUE(is_walkable(mesh, route));
    EXPECT_EQ(std::ranges::count_if(route.corners, &Corner::by_link), 2);
    EXPECT_FALSE(router.find(last, first).found);
  }
}

TEST(Router, RoutesAreNearlyTheShortestAndTheNearSearchIsExact) {
  double total_m = 0;
  double shortest_total_m = 0;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Mesh mesh = bake_grid(strewn_grid(32, seed), {1, 1}).value();
    const Router router(mesh);
    Random random(seed, 0, 0);
    for (int query = 0; query < 10; ++query) {
      const GroundPoint from = mesh.random_point(random);
      const GroundPoint to = mesh.random_point(random);
      const float shortest_m = shortest_walk_m(mesh, from, to);
      Route route = router.find(from, to);
      EXPECT_LE(route.length_m, 1.2F * shortest_m);
      total_m += route.length_m;
      shortest_total_m += shortest_m;

      Corridor corridor;
      corridor.restart(from.polygon);
      ASSERT_TRUE(NearSearch().extend(mesh, xz(from.position), to, kUnreached, 100'000, corridor,
                                      route.work));
      corridor.string_pull(mesh, from, to, route);
      EXPECT_NEAR(route.length_m, shortest_m, 0.01F);
    }
  }
  EXPECT_LE(total_m, 1.02 * shortest_total_m);
}

TEST(Router, RoutesFromCornersAndCellCentresStayClearOfWalls) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Grid grid = strewn_grid(48, seed);
    const Mesh mesh = bake_grid(grid, {1, 1}).value();
    Random random(seed, 1, 0);
    // On a lattice, points fall on portals and in line with corners.
    const auto awkward_point = [&] {
      return mesh.nearest(glm::vec2(random.below(192), random.below(192)) / 4.0F, 99, 0).value();
    };
    const Router router(mesh, std::vector<Destination>{{awkward_point(), 12, 1000}});
    for (int query = 0; query < 400; ++query) {
      const Route route = router.find(awkward_point(), awkward_point());
      ASSERT_TRUE(is_walkable(mesh, route)) << seed << " " << query;
      for (std::size_t at = 1; at < route.corners.size(); ++at) {
        ASSERT_TRUE(is_clear(grid, 1, kBodyRadiusM, xz(route.corners[at - 1].point.position),
                             xz(route.corners[at].point.position)));
      }
    }
  }
}

TEST(Router, ATableSavesWorkAnywhereInItsRadiusAndKeepsToItsMemory) {
  const Mesh mesh = bake_grid(strewn_grid(96, 7), {1, 1}).value();
  Random random(7, 0, 0);
  const std::vector<Destination> places{{mesh.random_point(random), 4, 500},
                                        {mesh.random_point(random), 4, 900},
                                        {mesh.random_point(random), 4, 0}};
  const Router plain(mesh);
  const Router tabled(mesh, places);
  ASSERT_EQ(tabled.table_count(), 2);
  const std::size_t both_bytes = tabled.memory_bytes() - plain.memory_bytes();
  const Router frugal(mesh, places, both_bytes - 1);
  EXPECT_EQ(frugal.table_count(), 1);

  std::uint32_t plain_work = 0;
  std::uint32_t frugal_work = 0;
  for (int query = 0; query < 200; ++query) {
    const GroundPoint from = mesh.random_point(random);
    const GroundPoint to = mesh.random_point_near(places[1].centre, 4, random);
    const Route searched = plain.find(from, to);
    const Route looked_up = frugal.find(from, to);
    EXPECT_LE(looked_up.length_m, 1.2F * searched.length_m);
    plain_work += searched.work;
    frugal_work += looked_up.work;
  }
  EXPECT_LT(frugal_work, plain_work * 0.75);
}

TEST(Router, NeitherThreadsNorEarlierSearchesChangeARoute) {
  const Mesh mesh = bake_grid(strewn_grid(48, 8), {1, 1}).value();
  Random random(8, 0, 0);
  const Router router(mesh, std::vector<Destination>{{mesh.random_point(random), 10, 1000}});
  std::vector<GroundPoint> points(201);
  for (GroundPoint& point : points) point = mesh.random_point(random);
  const auto compare_with_fresh = [&] {
    for (std::size_t at = 1; at < points.size(); ++at) {
      Router::Scratch fresh;
      Route expected;
      router.find(points[at - 1], points[at], fresh, expected);
      const Route route = router.find(points[at - 1], points[at]);
      EXPECT_EQ(route.length_m, expected.length_m);
      EXPECT_EQ(route.work, expected.work);
    }
  };
  const std::jthread other(compare_with_fresh);
  compare_with_fresh();
}

}  // namespace
}  // namespace townsfolk::nav::checks
