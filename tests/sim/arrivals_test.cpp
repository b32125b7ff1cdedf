// Where NPCs count as arrived, and how they spread over a place.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <numbers>

#include "server/nav/crowd/crowd_types.h"
#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

std::string map_with_walls(int width, int depth, const std::function<bool(int, int)>& is_wall) {
  std::string text = fmt::format("type octile\nheight {}\nwidth {}\nmap\n", depth, width);
  for (int z = 0; z < depth; ++z) {
    for (int x = 0; x < width; ++x) text += is_wall(x, z) ? '@' : '.';
    text += '\n';
  }
  return text;
}

// A wall at x = 60 with one gate, 2 m wide. 200 people go to a yard behind it. Gives where each
// began its activity there.
std::vector<glm::vec3> arrivals_behind_a_gate(float yard_x, float radius_m, const char* activity) {
  const auto is_wall = [](int x, int z) { return x == 60 && z != 29 && z != 30; };
  Scene scene(world_from(fmt::format(R"(
clock: {{start: "05:59:59", day_length: 1d}}
map: {{file: wall.map}}
places: [{{name: west, at: [30, 30], radius: 25}}, {{name: yard, at: [{}, 30], radius: {}}}]
templates: {{stay: rest}}
people:
  - role: a
    count: 200
    schedule: [{{at: "05:00", go: west, do: sleep}}, {{at: "06:00", go: yard, do: {}}}])",
                                     yard_x, radius_m, activity),
                         {{"wall.map", map_with_walls(120, 60, is_wall)}}));
  while (scene.count_doing(activity) < 200 && scene.town.current_tick() < 12'000) scene.tick();
  std::vector<glm::vec3> positions;
  for (const Scene::Entry& entry : scene.entries(TraceEvent::Kind::kActivityStarted, activity)) {
    positions.push_back(entry.position);
  }
  return positions;
}

TEST(Arrivals, EveryoneWhoQueuesAtAGateArrivesInsideTheYard) {
  for (const char* activity : {"idle", "stay"}) {
    const std::vector<glm::vec3> arrivals = arrivals_behind_a_gate(71, 8, activity);
    EXPECT_EQ(arrivals.size(), 200U) << activity;
    for (const glm::vec3 at : arrivals) ASSERT_LE(nav::distance_between(at, {71, 0, 30}), 8);
  }
}

TEST(Arrivals, AThrongOverflowsAFullPlaceButNotThroughTheGate) {
  for (const float yard_x : {71.0F, 65.0F}) {
    const std::vector<glm::vec3> arrivals = arrivals_behind_a_gate(yard_x, 1, "idle");
    EXPECT_EQ(arrivals.size(), 200U) << yard_x;
    for (const glm::vec3 at : arrivals) {
      ASSERT_GT(at.x, 60) << yard_x;
      ASSERT_LE(nav::distance_between(at, {yard_x, 0, 30}), 8.1) << yard_x;
    }
  }
}

TEST(Arrivals, AThrongOverflowsThroughTheDoorOfARoomThatIsFull) {
  const auto is_wall = [](int x, int z) {
    const bool in_house = x >= 60 && x <= 65 && z >= 27 && z <= 32;
    const bool in_room = x > 60 && x < 65 && z > 27 && z < 32;
    return in_house && !in_room && !(x == 60 && (z == 29 || z == 30));
  };
  Scene scene(world_from(R"(
clock: {start: "05:59:59", day_length: 1d}
map: {file: house.map}
places: [{name: west, at: [25, 30], radius: 20}, {name: room, at: [63, 30], radius: 2}]
people:
  - role: a
    count: 100
    schedule: [{at: "05:00", go: west, do: idle}, {at: "06:00", go: room, do: sleep}])",
                         {{"house.map", map_with_walls(80, 60, is_wall)}}));
  scene.run_ticks(4000);
  EXPECT_EQ(scene.count_doing("sleep"), 100);
  // The room has 16 square metres.
  const auto inside = std::ranges::count_if(scene.town.truth(), [](const auto& npc) {
    return npc.position.x > 61 && npc.position.x < 65 && std::abs(npc.position.z - 30) < 2;
  });
  EXPECT_GE(inside, 32);
}

TEST(Arrivals, BystandersAtAGateDoNotMakeTheYardCountAsFull) {
  const auto is_wall = [](int x, int z) { return x == 60 && z != 29 && z != 30; };
  Scene scene(world_from(R"(
clock: {start: "05:59:59", day_length: 1d}
map: {file: wall.map}
places:
  - {name: west, at: [30, 30], radius: 25}
  - {name: gate, at: [59, 30], radius: 2}
  - {name: yard, at: [66, 30], radius: 5}
people:
  - {role: guard, count: 6, schedule: [{at: "05:00", go: gate, do: idle}]}
  - role: a
    count: 100
    schedule: [{at: "05:00", go: west, do: idle}, {at: "06:00", go: yard, do: sleep}])",
                         {{"wall.map", map_with_walls(120, 60, is_wall)}}));
  scene.run_ticks(6000);
  const auto arrivals = scene.entries(TraceEvent::Kind::kActivityStarted, "sleep");
  EXPECT_EQ(arrivals.size(), 100U);
  for (const Scene::Entry& entry : arrivals) ASSERT_GT(entry.position.x, 61);
}

TEST(Arrivals, APatrolDoesNotCountAPointBehindAWallAsReached) {
  Scene scene(world_from(
      R"(
map: {file: fence.map}
places: [{name: round, route: [[9.4, 2], [11.6, 2], [9.4, 6]]}]
people: [{role: guard, schedule: [{at: 0:00, go: round, do: patrol}]}])",
      {{"fence.map", map_with_walls(20, 12, [](int x, int z) { return x == 10 && z < 10; })}}));
  float furthest_x = 0;
  scene.on_tick = [&](const auto&) { furthest_x = std::max(furthest_x, scene.position(0)->x); };
  scene.run_ticks(1200);
  EXPECT_GT(furthest_x, 11);
}

constexpr const char* kSquare = R"(
map: {size: [60, 60]}
places: [{name: square, at: [30, 30], radius: 18}]
people: [{role: r, count: 400, schedule: [{at: "00:00", go: square, do: stroll}]}])";

// The mean number of NPCs in each zone, after a minute of walking.
template <std::size_t kZones>
std::array<double, kZones> mean_counts(Scene& scene, const std::function<int(glm::vec3)>& zone_of) {
  constexpr int kSamples = 60;
  std::array<double, kZones> counts{};
  scene.run_ticks(1200);
  for (int sample = 0; sample < kSamples; ++sample) {
    scene.run_ticks(100);
    for (const auto& npc : scene.town.truth()) counts.at(zone_of(npc.position)) += 1.0 / kSamples;
  }
  return counts;
}

TEST(SlowStrolls, CoverASquareEvenly) {
  Scene scene(kSquare);
  const auto counts = mean_counts<7>(scene, [](glm::vec3 at) {
    return static_cast<int>(nav::distance_between(at, {30, 0, 30}) / 3);
  });
  for (int ring = 0; ring < 6; ++ring) {
    EXPECT_NEAR(counts.at(ring) / (std::numbers::pi * 9 * (2 * ring + 1)), 0.39, 0.1) << ring;
  }
  EXPECT_LT(counts.back(), 1);
}

TEST(Strolls, PostsAndWalksCoverANarrowStreetEvenly) {
  for (const char* activity : {"idle", "stroll"}) {
    Scene scene(fmt::format(R"(
map: {{size: [120, 6]}}
places: [{{name: street, at: [60, 3], radius: 60}}]
people: [{{role: r, count: 150, schedule: [{{at: "00:00", go: street, do: {}}}]}}])",
                            activity));
    const auto counts =
        mean_counts<3>(scene, [](glm::vec3 at) { return static_cast<int>(at.x / 40); });
    EXPECT_THAT(counts, testing::Each(testing::DoubleNear(50, 15))) << activity;
  }
}

TEST(Strolls, AreDrawnNoFasterThanWalksCanStart) {
  const auto world = world_from(R"(
map: {size: [400, 400]}
places: [{name: field, at: [200, 200], radius: 190}]
people: [{role: r, count: 20000, schedule: [{at: "00:00", go: field, do: stroll}]}])");
  Simulation town(world, {.threads = 1});
  town.tick();
  EXPECT_EQ(town.counters().tree_ticks, nav::kNewWalksPerStep);
  town.tick();
  town.tick();
  EXPECT_GE(town.counters().tree_ticks, 20'000U);
}

TEST(TreeStarts, HaveOneBudgetWhateverTheTemplateAndItSurvivesASave) {
  const auto world = world_from(R"(
map: {size: [400, 400]}
places: [{name: field, at: [200, 200], radius: 190}]
people: [{role: r, count: 20000, schedule: [{at: "00:00", go: field, do: dance}]}])");
  Simulation town(world, {.threads = 1});
  town.tick();
  EXPECT_EQ(town.counters().tree_ticks, nav::kNewWalksPerStep);
  std::vector<std::byte> save;
  town.save(
      [&](std::span<const std::byte> part) { save.insert(save.end(), part.begin(), part.end()); });
  Simulation restored(world, {.threads = 1}, save);
  for (Simulation* each : {&town, &restored, &town, &restored}) each->tick();
  EXPECT_GE(town.counters().tree_ticks, 20'000U);
  EXPECT_EQ(restored.state_hash(), town.state_hash());
}

TEST(Strolls, GoOnUnchangedAfterASave) {
  const auto world = world_from(kSquare);
  Simulation town(world, {.threads = 1});
  EXPECT_EQ(first_difference(world, town, {.ticks = 300}), "");
}

}  // namespace
}  // namespace townsfolk::sim
