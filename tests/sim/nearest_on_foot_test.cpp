#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/random.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

// It is 50 by 200 m. A wall at x = 20 has one gap, at the far end.
std::map<std::string, std::string> long_wall() {
  std::string map = "type octile\nheight 200\nwidth 50\nmap\n";
  for (int row = 0; row < 200; ++row) {
    map += std::string(20, '.') + (row < 195 ? '@' : '.') + std::string(29, '.') + "\n";
  }
  return {{"wall.map", map}};
}

TEST(NearestOnFoot, ATagPassesOverPlacesBehindAWallUntilTheOthersAreFull) {
  Scene scene(world_from(R"(clock: {start: "07:00"}
map: {file: wall.map}
places:
  - {name: door, at: [18, 10]}
  - {name: across, tags: [seat], at: [23, 10], capacity: 1}
  - {name: near, tags: [seat], at: [18, 40], capacity: 1}
  - {name: far, tags: [seat], at: [5, 150], capacity: 1}
people: [{role: a, count: 3, home: door, schedule: [{at: 6:00, go: seat, do: idle}]}])",
                         long_wall()));
  EXPECT_EQ(scene.town.explain(0).status, "idle at near");
  EXPECT_EQ(scene.town.explain(1).status, "idle at far");
  EXPECT_EQ(scene.town.explain(2).status, "idle at across");
}

TEST(NearestOnFoot, AShowInvitesNobodyFromOverAWall) {
  Scene scene(world_from(R"(clock: {start: "07:59"}
map: {file: wall.map}
places:
  - {name: stage, at: [26, 10], slots: {ring: 8, radius: 3}, event: {when: dance, willingness: 1}}
  - {name: outside, at: [17, 10], radius: 2}
  - {name: inside, at: [45, 10], radius: 2}
people:
  - {role: dancer, schedule: [{at: "07:00", go: stage, do: dance}]}
  - {role: farmer, count: 6, schedule: [{at: "06:00", go: outside, do: stroll}]}
  - {role: burgher, count: 6, schedule: [{at: "06:00", go: inside, do: idle}]})",
                         long_wall()));
  scene.run_until("08:30");
  EXPECT_EQ(scene.count_doing("watch"), 6);
  EXPECT_EQ(scene.count_doing("stroll"), 6);
}

TEST(NearestOnFoot, IsCloseToTheBestOfAllRoutesInAMazeOfWalls) {
  Random random(20, 0, purpose("walls"));
  std::vector<std::string> rows(120, std::string(120, '.'));
  for (int wall = 0; wall < 70; ++wall) {
    const std::size_t along = random.below(90);
    const std::size_t across = random.below(120);
    for (std::size_t cell = along; cell < along + 30; ++cell) {
      (wall % 2 == 0 ? rows[across][cell] : rows[cell][across]) = '@';
    }
  }
  const auto world = world_from(
      "map: {file: maze.map}\nplaces: [{tags: [well], count: 25}]\n"
      "people: [{role: a, schedule: [{at: 6:00, go: well, do: idle}]}]",
      {{"maze.map",
        fmt::format("type octile\nheight 120\nwidth 120\nmap\n{}\n", fmt::join(rows, "\n"))}});
  const world::DestinationId wells = world->schedules[0].rows[0].go;
  std::array<double, 3> totals_m{};
  for (int trial = 0; trial < 500; ++trial) {
    const nav::GroundPoint from = world->mesh->random_point(random);
    const auto walk_m = [&](world::PlaceId place) {
      return world->router->find(from, world->places[place].ground).length_m;
    };
    const world::Destination& all = world->destinations[wells];
    totals_m[0] += walk_m(std::ranges::min(all.places, {}, walk_m));
    totals_m[1] += walk_m(world->nearest_place(0, wells, from));
    totals_m[2] += walk_m(all.index.nearest_open(nav::xz(from.position), 0).value());
  }
  EXPECT_LT(totals_m[1], 1.03 * totals_m[0]);
  EXPECT_GT(totals_m[2], 1.3 * totals_m[0]);
}

}  // namespace
}  // namespace townsfolk::sim
