#include "server/nav/blocks/diversion.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/nav/crowd/scene.h"
#include "tests/nav/level/level_checks.h"

namespace townsfolk::nav {
namespace {

// Every third block lies on the grid's own lines, where cuts meet corners and edges exactly.
std::vector<Block> strewn_blocks(const Mesh& mesh, Random& random, int count) {
  std::vector<Block> blocks;
  for (int index = 0; index < count; ++index) {
    const glm::vec3 at = mesh.random_point(random).position;
    const float angle = random.between(0, 6.28F);
    const glm::vec2 half_m{random.between(0.2F, 12), random.between(0, 2)};
    blocks.push_back(
        index % 3 == 0 ? Block{{std::round(at.x), 0, std::round(at.z)}, {1, 0}, glm::ivec2(half_m)}
                       : Block{at, {std::cos(angle), std::sin(angle)}, half_m});
  }
  return blocks;
}

bool meets_any(std::span<const Block> blocks, float margin_m, glm::vec2 from, glm::vec2 to) {
  return std::ranges::any_of(
      blocks, [&](const Block& block) { return block.grown(margin_m).meets(from, to); });
}

// Labels cell centres by connected region, with room to spare. It uses no mesh.
std::vector<int> flood_cells(const Grid& grid, std::span<const Block> blocks) {
  std::vector<int> labels(grid.open.size(), -1);
  for (int seed = 0; seed < std::ssize(labels); ++seed) {
    if (labels[seed] >= 0 || !grid.is_open(seed % grid.columns, seed / grid.columns)) continue;
    labels[seed] = seed;
    for (std::vector<glm::ivec2> pending{{seed % grid.columns, seed / grid.columns}};
         !pending.empty();) {
      const glm::ivec2 cell = pending.back();
      pending.pop_back();
      for (const glm::ivec2 step : {glm::ivec2(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
        const glm::ivec2 next = cell + step;
        if (!grid.is_open(next.x, next.y) || labels[next.y * grid.columns + next.x] >= 0 ||
            meets_any(blocks, 0.35F, glm::vec2(cell) + 0.5F, glm::vec2(next) + 0.5F)) {
          continue;
        }
        labels[next.y * grid.columns + next.x] = seed;
        pending.push_back(next);
      }
    }
  }
  return labels;
}

TEST(BlockedMesh, AfterAnyChangesIsAsIfItWereCutAnew) {
  const Mesh mesh = bake_grid(checks::strewn_grid(50, 3), {1, 1}).value();
  Random random(3, 0, purpose("blocks"));
  std::vector<Block> blocks;
  BlockedMesh changed(mesh);
  for (const Block& block : strewn_blocks(mesh, random, 60)) {
    if (blocks.size() > 20) blocks.erase(blocks.begin() + random.below(blocks.size()));
    blocks.push_back(block);
    changed.set_blocks(blocks);
    const BlockedMesh anew(mesh, blocks);
    ASSERT_EQ(changed.mesh().data().first_edge, anew.mesh().data().first_edge);
    ASSERT_TRUE(std::ranges::equal(std::as_bytes(std::span(changed.mesh().data().edges)),
                                   std::as_bytes(std::span(anew.mesh().data().edges))));
    for (int sample = 0; sample < 50; ++sample) {
      const GroundPoint whole = mesh.random_point(random);
      const GroundPoint point = changed.from_whole(whole);
      ASSERT_EQ(point.polygon, anew.from_whole(whole).polygon);
      ASSERT_EQ(changed.region(point), anew.region(point));
    }
  }
}

TEST(BlockedMesh, TwoPointsShareARegionJustIfAWayJoinsThem) {
  int apart = 0;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Mesh mesh = bake_grid(checks::strewn_grid(40, seed), {1, 1}).value();
    Random random(seed, 0, purpose("blocks"));
    const BlockedMesh ground(mesh, strewn_blocks(mesh, random, 25));
    PortalSearch search;
    Corridor corridor;
    for (int pair = 0; pair < 60; ++pair) {
      const GroundPoint from = ground.from_whole(mesh.random_point(random));
      const GroundPoint to = ground.from_whole(mesh.random_point(random));
      if (ground.is_blocked(from) || ground.is_blocked(to)) continue;
      std::uint32_t work = 0;
      const bool joined = search.run(ground.mesh(), from, to, kUnreached, UINT32_MAX, corridor,
                                     work) == Search::kFound;
      ASSERT_EQ(ground.region(from) == ground.region(to), joined) << seed;
      apart += joined ? 0 : 1;
    }
  }
  EXPECT_GT(apart, 20);
}

TEST(BlockedMesh, MovingACartCostsLittleMoreAmongTenTimesTheBlocks) {
  const Mesh mesh = bake_grid(scenes::grid_of({{0, 0, 500, 500}}), {1, 1}).value();
  const auto work_among = [&](int count) {
    Random random(1, 0, purpose("blocks"));
    std::vector<Block> blocks;
    for (int index = 0; index <= count; ++index) {
      blocks.push_back({{random.between(5, 495), 0, random.between(5, 300)}, {1, 0}, {1, 1}});
    }
    BlockedMesh ground(mesh, blocks);
    const std::uint64_t before = ground.work();
    for (int step = 0; step < 100; ++step) {
      blocks.back().centre = {random.between(5, 495), 0, random.between(400, 495)};
      ground.set_blocks(blocks);
    }
    return ground.work() - before;
  };
  EXPECT_LT(work_among(1000), 3 * work_among(100));
}

TEST(SlowDiversions, AreFoundWhereverCellsConnectAndTouchNoBlockOrWall) {
  int diverted = 0;
  int cut_off = 0;
  double found_m = 0;
  double shortest_m = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Grid grid = seed % 4 == 0   ? scenes::grid_of({{0, 0, 50, 50}})
                      : seed % 4 == 1 ? scenes::small_town(260, seed)
                                      : checks::strewn_grid(50, seed);
    const Mesh mesh = bake_grid(grid, {1, 1}).value();
    const Router router(mesh);
    Random random(seed, 0, purpose("blocks"));
    const std::vector<Block> blocks = strewn_blocks(mesh, random, 3 + static_cast<int>(seed));
    const BlockedMesh ground(mesh, blocks);
    const std::vector<int> labels = flood_cells(grid, blocks);
    Diversion diversion;
    NearSearch exact;
    for (int pair = 0; pair < 60; ++pair) {
      const glm::ivec2 start(xz(mesh.random_point(random).position));
      const glm::ivec2 end(xz(mesh.random_point(random).position));
      const GroundPoint from = mesh.nearest(glm::vec2(start) + 0.5F, 1).value();
      const GroundPoint to = mesh.nearest(glm::vec2(end) + 0.5F, 1).value();
      if (meets_any(blocks, 0.35F, xz(from.position), xz(from.position))) continue;
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", pair " << pair);
      Route route;
      diversion.find(router, ground, {from, to}, route);
      if (!route.found) {
        ++cut_off;
        ASSERT_TRUE(start == end || labels[start.y * grid.columns + start.x] !=
                                        labels[end.y * grid.columns + end.x]);
        continue;
      }
      for (std::size_t leg = 1; leg < route.corners.size(); ++leg) {
        const GroundPoint& a = route.corners[leg - 1].point;
        const GroundPoint& b = route.corners[leg].point;
        ASSERT_FALSE(meets_any(blocks, 0.18F, xz(a.position), xz(b.position)));
        ASSERT_TRUE(checks::is_clear(grid, 1, 0.24F, xz(a.position), xz(b.position)));
        ASSERT_TRUE(ground.mesh().can_walk_straight(ground.from_whole(a), ground.from_whole(b)));
      }
      Corridor corridor;
      corridor.restart(ground.from_whole(from).polygon);
      Route best;
      if (!diversion.went_round() ||
          !exact.extend(ground.mesh(), xz(from.position), ground.from_whole(to), kUnreached, 5000,
                        corridor, best.work)) {
        continue;
      }
      corridor.string_pull(ground.mesh(), ground.from_whole(from), ground.from_whole(to), best);
      ++diverted;
      found_m += route.length_m;
      shortest_m += best.length_m;
    }
  }
  EXPECT_GT(diverted, 100);
  EXPECT_GT(cut_off, 100);
  scenes::show_figure("length of diversions over the shortest", found_m / shortest_m);
  EXPECT_LT(found_m, 1.05 * shortest_m);
}

}  // namespace
}  // namespace townsfolk::nav
