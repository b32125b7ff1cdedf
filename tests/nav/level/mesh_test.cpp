#include <DetourNavMeshQuery.h>

#include "server/nav/level/detour_export.h"
#include "tests/nav/level/level_checks.h"

namespace townsfolk::nav::checks {
namespace {

GroundPoint ground_at(const Mesh& mesh, float x, float z) {
  return mesh.nearest(glm::vec2(x, z), 0.001F).value();
}

float distance_to_polygon_m(const Mesh& mesh, std::uint32_t polygon, glm::vec2 point) {
  if (mesh.contains(polygon, point)) return 0;
  float nearest_m = INFINITY;
  glm::vec2 start = mesh.edges(polygon).back().start;
  for (const Edge& next : mesh.edges(polygon)) {
    nearest_m =
        std::min(nearest_m, xz_length(nearest_on_segment(start, next.start, point) - point));
    start = next.start;
  }
  return nearest_m;
}

TEST(Mesh, NearestAgreesWithLookingAtEveryPolygon) {
  const Mesh mesh = bake_grid(strewn_grid(48, 1), {1, 1}).value();
  Random random(1, 0, 0);
  for (int query = 0; query < 200; ++query) {
    const glm::vec2 point(random.between(-20, 70), random.between(-20, 70));
    float nearest_m = INFINITY;
    for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
      nearest_m = std::min(nearest_m, distance_to_polygon_m(mesh, polygon, point));
    }
    EXPECT_NEAR(xz_length(xz(mesh.nearest(point, 100).value().position) - point), nearest_m, 1e-4);
    EXPECT_FALSE(mesh.nearest(point, nearest_m - 0.01F));
  }
  EXPECT_FALSE(mesh.nearest(glm::vec2(NAN, 0), 100));
}

TEST(Mesh, ComponentsAreNumberedByArea) {
  const Mesh mesh = bake_grid(draw_grid({".#...#.."}), {1, 1}).value();
  EXPECT_EQ(mesh.component(ground_at(mesh, 3.5F, 0.5F).polygon), Mesh::main_component());
  EXPECT_EQ(mesh.component(ground_at(mesh, 0.5F, 0.5F).polygon), 2);
  EXPECT_FLOAT_EQ(mesh.area_m2(0), 2.5F * 0.5F);
  EXPECT_EQ(mesh.nearest(glm::vec2(0.5F, 0.5F), 5, 0).value().position.x, 2.25F);
}

TEST(Mesh, ATraceMayGrazeWallsButNotCutThem) {
  const Mesh mesh = bake_grid(draw_grid({".........", ".#.#.#.#.", "........."}), {1, 1}).value();
  EXPECT_FALSE(mesh.trace(ground_at(mesh, 0.75F, 0.75F), {8.25F, 0.75F}).blocked);
  EXPECT_FALSE(mesh.trace(ground_at(mesh, 8.25F, 2.25F), {0.75F, 2.25F}).blocked);
  const Trace walk = mesh.trace(ground_at(mesh, 0.5F, 1.5F), {8.5F, 1.5F});
  EXPECT_TRUE(walk.blocked);
  EXPECT_NEAR(walk.end.position.x, 0.75F, 1e-4);
}

TEST(Mesh, SlidesAlongAWall) {
  const Mesh mesh = open_ground({10, 10}).value();
  const glm::vec3 end = mesh.slide(ground_at(mesh, 5, 0.3F), {5.5F, -0.2F}).position;
  EXPECT_LT(distance_between(end, {5.5F, 0, 0.25F}), 1e-4);
}

TEST(Mesh, PressingOnWallsNeverLeavesTheGround) {
  // Far from the origin, where floats are coarse.
  for (const int origin : {0, 8000}) {
    Grid grid = strewn_grid(32, 2);
    grid.origin = {origin, origin};
    const Mesh mesh = bake_grid(grid, {1, 1}).value();
    Random random(2, 0, 0);
    GroundPoint walker = mesh.random_point(random);
    glm::vec2 push{};
    float walked_m = 0;
    for (int step = 0; step < 20'000; ++step) {
      if (step % 50 == 0) push = {random.between(-0.2F, 0.2F), random.between(-0.2F, 0.2F)};
      const GroundPoint next = mesh.slide(walker, xz(walker.position) + push);
      const float moved_m = distance_between(next.position, walker.position);
      ASSERT_LE(moved_m, xz_length(push) + 0.01F);
      ASSERT_LT(distance_to_polygon_m(mesh, next.polygon, xz(next.position)), 0.005F);
      walked_m += moved_m;
      walker = next;
    }
    EXPECT_GT(walked_m, 1000);
  }
}

TEST(Mesh, RandomPointsCoverTheLargestComponentEvenly) {
  const Mesh mesh = bake_grid(draw_grid({"....#.", ".####.", ".####."}), {10, 10}, 0).value();
  Random random(3, 0, 0);
  int in_first_row = 0;
  for (int draw = 0; draw < 3000; ++draw) {
    const GroundPoint point = mesh.random_point(random);
    ASSERT_EQ(mesh.component(point.polygon), Mesh::main_component());
    in_first_row += point.position.z < 10 ? 1 : 0;
  }
  EXPECT_NEAR(in_first_row, 2000, 100);
}

TEST(Mesh, RandomPointsNearByAreInPlainSight) {
  const Grid grid = strewn_grid(40, 4);
  const Mesh mesh = bake_grid(grid, {1, 1}).value();
  Random random(4, 0, 0);
  float total_m = 0;
  for (int draw = 0; draw < 500; ++draw) {
    const GroundPoint centre = mesh.random_point(random);
    const glm::vec3 point = mesh.random_point_near(centre, 6, random).position;
    total_m += distance_between(centre.position, point);
    ASSERT_LE(distance_between(centre.position, point), 6.001F);
    ASSERT_TRUE(is_clear(grid, 1, kBodyRadiusM, xz(centre.position), xz(point)));
  }
  EXPECT_GT(total_m / 500, 2.5F);
}

TEST(Mesh, DetourSeesTheSamePolygons) {
  const Grid grid = strewn_grid(40, 5);
  const Mesh mesh = bake_grid(grid, {1, 1}).value();
  const std::shared_ptr<const dtNavMesh> detour = to_detour(mesh).value();
  const dtPolyRef base = detour->getPolyRefBase(detour->getTile(0));
  dtNavMeshQuery query;
  query.init(detour.get(), 256);
  const dtQueryFilter filter;
  Random random(5, 0, 0);
  for (int draw = 0; draw < 100; ++draw) {
    const GroundPoint from = mesh.random_point(random);
    const GroundPoint to = mesh.random_point(random);
    float height = 1;
    EXPECT_EQ(query.getPolyHeight(base + from.polygon, &from.position.x, &height), DT_SUCCESS);
    std::array<dtPolyRef, 256> path{};
    int count = 0;
    ASSERT_EQ(query.findPath(base + from.polygon, base + to.polygon, &from.position.x,
                             &to.position.x, &filter, path.data(), &count, path.size()),
              DT_SUCCESS);
    std::array<glm::vec3, 256> corners{};
    query.findStraightPath(&from.position.x, &to.position.x, path.data(), count, &corners[0].x,
                           nullptr, nullptr, &count, corners.size());
    for (int at = 1; at < count; ++at) {
      ASSERT_TRUE(is_clear(grid, 1, kBodyRadiusM, xz(corners[at - 1]), xz(corners[at])));
    }
  }
}

}  // namespace
}  // namespace townsfolk::nav::checks
