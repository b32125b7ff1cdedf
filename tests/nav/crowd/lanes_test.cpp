#include "server/nav/crowd/lanes.h"

#include <gtest/gtest.h>

#include <array>

#include "server/nav/blocks/diversion.h"
#include "tests/nav/crowd/scene.h"
#include "tests/nav/level/level_checks.h"
#include "tests/nav/route/costed_maps.h"

namespace townsfolk::nav::scenes {
namespace {

// A road 6 m wide through a field. It runs east between z = 10 and 16, and then south between
// x = 74 and 80.
Grid road_with_a_bend() {
  Grid grid{.columns = 90, .rows = 90, .area_costs = {kBlockedCost, 1, 3}};
  for (int z = 0; z < grid.rows; ++z) {
    for (int x = 0; x < grid.columns; ++x) {
      const bool is_road = (z >= 10 && z < 16 && x < 80) || (x >= 74 && x < 80 && z >= 10);
      grid.open.push_back(is_road ? 1 : 2);
    }
  }
  return grid;
}

// Counts where walkers first cross a line over the road, by fifths of its width.
struct RoadSection {
  const char* name;
  glm::vec2 inner;
  glm::vec2 outer;
  std::array<int, 5> fifths{};
  std::vector<bool> has_crossed;

  void note(AgentIndex agent, glm::vec2 at) {
    has_crossed.resize(std::max<std::size_t>(has_crossed.size(), agent + 1));
    const glm::vec2 span = outer - inner;
    if (has_crossed[agent] || xz_cross(span, at - inner) < 0) return;
    has_crossed[agent] = true;
    const float share = xz_dot(span, at - inner) / xz_dot(span, span);
    if (share >= 0 && share < 1) ++fifths[static_cast<int>(share * 5)];
  }
};

void check_spread(bool watched) {
  constexpr int kWalkers = 200;
  Scene scene(road_with_a_bend());
  scene.leave_on_arrival = true;
  if (!watched) scene.watch({});
  std::array sections{RoadSection{"straight", {40, 16}, {40, 10}},
                      RoadSection{"bend", {74, 16}, {80, 10}},
                      RoadSection{"after the bend", {74, 50}, {80, 50}}};
  const auto look = [&] {
    for (AgentIndex agent = 0; agent < scene.crowd.size(); ++agent) {
      for (RoadSection& section : sections) section.note(agent, scene.where(agent));
    }
  };
  // All come from one door and go to another, both on the inner side of the bend.
  for (int walker = 0; walker < kWalkers; ++walker) {
    scene.send(scene.add({5, 20}), {70, 85});
    scene.run_for(1.5F, look);
  }
  scene.run(300, look);
  EXPECT_EQ(scene.arrivals, kWalkers);
  for (const RoadSection& section : sections) {
    int on_road = 0;
    for (const int count : section.fifths) {
      show_figure(std::string(section.name) + ", % in a fifth", 100.0 * count / kWalkers);
      EXPECT_GE(count, kWalkers / 10) << section.name;
      EXPECT_LE(count, kWalkers * 3 / 10) << section.name;
      on_road += count;
    }
    EXPECT_GE(on_road, kWalkers * 98 / 100) << section.name;
  }
}

TEST(SlowLanes, WatchedWalkersSpreadAcrossARoad) { check_spread(true); }
TEST(SlowLanes, UnwatchedWalkersSpreadAcrossARoad) { check_spread(false); }

TEST(Lanes, ARouteInALaneIsWalkableAndCostsLittleMore) {
  for (const Grid& grid : {costed::roads_through_fields(120, 3), costed::patches_of_mud(120, 3),
                           costed::slanting_roads(120, 3)}) {
    const Mesh mesh = bake_grid(grid, {1, 1}).value();
    const Router router(mesh);
    Random random(1, 0, purpose("lanes"));
    double taut = 0;
    double in_lanes = 0;
    for (int trial = 0; trial < 300; ++trial) {
      Route route = router.find(mesh.random_point(random), mesh.random_point(random));
      taut += costed::cost_on_cells(grid, route);
      keep_to_lane(mesh, random.unit(), route);
      ASSERT_TRUE(checks::is_walkable(mesh, route));
      in_lanes += costed::cost_on_cells(grid, route);
    }
    show_figure("cost in lanes over the cheapest", in_lanes / taut);
    EXPECT_LT(in_lanes, 1.12 * taut);
  }
}

TEST(Lanes, AWalkerPassesABlockOnTheRoadAndIsNoSlowerInAField) {
  for (const bool watched : {true, false}) {
    Scene scene(road_with_a_bend());
    if (!watched) scene.watch({});
    scene.crowd.set_blocks({Block{{40, 0, 15}, {1, 0}, {2, 2}}});
    const AgentIndex on_road = scene.add({5, 13});
    const AgentIndex in_field = scene.add({20, 60});
    scene.send(on_road, {77, 85});
    scene.send(in_field, {40, 60});
    scene.run_for(10);
    EXPECT_NEAR(scene.where(in_field).x, 20 + 10 * personal_speed_m_s(0, in_field), 0.3);
    scene.run(200, [&] {
      const GroundPoint at = scene.crowd.position(on_road);
      ASSERT_EQ(scene.mesh.cost(at.polygon), 1) << at.position.x << ", " << at.position.z;
    });
    EXPECT_EQ(scene.arrivals, 2);
  }
}

TEST(SlowLanes, ADiversionIsWithinFivePercentOfTheCheapest) {
  const Grid open = costed::roads_through_fields(120, 4);
  const Mesh mesh = bake_grid(open, {1, 1}).value();
  const Router router(mesh);
  Random random(1, 0, purpose("blocks"));
  Grid closed = open;
  std::vector<Block> blocks;
  for (int block = 0; block < 14; ++block) {
    const glm::ivec2 centre(4 + random.below(112), block % 2 == 0 ? 10 : 4 + random.below(112));
    blocks.push_back({{centre.x, 0, centre.y}, {1, 0}, {4, 4}});
    for (int cell = 0; cell < 64; ++cell) {
      closed.open[(centre.y - 4 + cell / 8) * closed.columns + centre.x - 4 + cell % 8] = 0;
    }
  }
  BlockedMesh ground(mesh, std::vector(blocks.rbegin(), blocks.rend()));
  ground.set_blocks(blocks);
  Diversion diversion;
  Route route;
  int went_round = 0;
  for (const costed::CellPair& pair : costed::random_pairs(closed, mesh)) {
    if (diversion.find(router, ground, {pair.from, pair.to}, route) != Search::kFound) FAIL();
    if (!diversion.went_round()) continue;
    ++went_round;
    EXPECT_LE(costed::cost_on_cells(closed, route), 1.05 * pair.cheapest);
    keep_to_lane(mesh, random.unit(), route, &ground);
    ASSERT_TRUE(checks::is_walkable(mesh, route));
    ASSERT_LT(costed::cost_on_cells(closed, route), kBlockedCost);
  }
  EXPECT_GT(went_round, 100);
}

}  // namespace
}  // namespace townsfolk::nav::scenes
