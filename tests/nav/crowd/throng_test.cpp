// Compares crowds with what is known of real ones.
#include <gtest/gtest.h>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

// A body's radius, less rounding.
constexpr float kClearOfWallsM = 0.245F;

TEST(Throng, OneWalkerCoversA40MetreCorridorIn26To34Seconds) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Scene scene(grid_of({{0, 0, 42, 2}}), {.seed = seed});
    scene.send(scene.add({1, 1}), {41, 1}, 0.02F);
    const float seconds = scene.run(60);
    EXPECT_GE(seconds, 26);
    EXPECT_LE(seconds, 34);
  }
}

TEST(Throng, TwentyRoundACornerWithoutTouchingAWall) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Scene scene(grid_of({{0, 0, 12, 2}, {10, 0, 2, 14}}), {.seed = seed});
    scene.leave_on_arrival = true;
    for (const AgentIndex agent : scene.fill({0, 0, 6, 2}, 20)) scene.send(agent, {11, 13}, 1);
    const float seconds = scene.run(60);
    show_figure("seconds", seconds);
    EXPECT_LT(seconds, 35);
    EXPECT_EQ(scene.arrivals, 20);
    EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
    EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
  }
}

// A hall of 30 m by 20 m, with two exits 1 m wide in each long wall.
float seconds_to_empty_hall(int exits) {
  Scene scene(
      grid_of({{0, 5, 30, 20}, {7, 0, 1, 30}, {22, 0, 1, 30}, {0, 0, 30, 4}, {0, 26, 30, 4}}));
  scene.leave_on_arrival = true;
  for (const AgentIndex agent : scene.fill({0, 5, 30, 20}, 1000)) {
    const glm::vec2 from = scene.where(agent);
    scene.send(agent, {from.x < 15 ? 7.5F : 22.5F, exits == 4 && from.y > 15 ? 29 : 1}, 1.5F);
  }
  const float seconds = scene.run(600);
  show_figure("seconds", seconds);
  show_figure("rescues", scene.crowd.counters().stuck_rescues);
  EXPECT_EQ(scene.arrivals, 1000);
  EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
  return seconds;
}

TEST(SlowThrong, AHallEmptiesInHalfTheTimeThroughTwiceTheExits) {
  EXPECT_NEAR(seconds_to_empty_hall(4) / seconds_to_empty_hall(2), 0.5, 0.06);
}

TEST(SlowThrong, SpeedFallsWithDensityAsWeidmannFound) {
  for (const auto& [density, expected_m_s] :
       {std::pair{0.5F, 1.30F}, {1.0F, 1.06F}, {2.0F, 0.61F}, {3.0F, 0.33F}}) {
    // Measured in the middle of a long street, before the thinning at either end gets there.
    Scene scene(grid_of({{0, 0, 200, 8}}));
    for (const AgentIndex agent : scene.fill({0, 0, 120, 8}, static_cast<int>(density * 960))) {
      scene.send(agent, {199, scene.where(agent).y});
    }
    scene.run_for(10);
    double speeds = 0;
    int samples = 0;
    scene.run_for(10, [&] {
      for (AgentIndex agent = 0; agent < scene.crowd.size(); ++agent) {
        if (std::abs(scene.where(agent).x - 65) > 20) continue;
        speeds += scene.crowd.velocity(agent).x;
        ++samples;
      }
    });
    const double measured_density = samples / (200.0 * 40 * 8);
    show_figure("people per m2", measured_density);
    show_figure("m/s", speeds / samples);
    EXPECT_NEAR(measured_density, density, 0.08 * density);
    EXPECT_NEAR(speeds / samples, expected_m_s, 0.15);
  }
}

// Two rooms of 20 m by 20 m, joined in the middle.
Grid two_rooms(int door_width, int door_length) {
  return grid_of(
      {{0, 0, 20, 21}, {20 + door_length, 0, 20, 21}, {20, 10, door_length, door_width}});
}

TEST(SlowThrong, TwoHundredPassADoorAtARealRate) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Scene scene(two_rooms(1, 1), {.seed = seed});
    scene.leave_on_arrival = true;
    for (const AgentIndex agent : scene.fill({6, 4, 12, 13}, 200)) scene.send(agent, {35, 10.5}, 2);
    float first_s = 0;
    int most_close = 0;
    const float last_s = scene.run(400, [&] {
      if (scene.arrivals == 0) first_s = scene.seconds();
      if (scene.ticks % 4 == 0) most_close = std::max(most_close, scene.count_closer_than(0.4F));
    });
    const float flow = 199 / (last_s - first_s);
    show_figure("per metre per second", flow);
    show_figure("most closer than 0.4 m", most_close);
    EXPECT_EQ(scene.arrivals, 200);
    EXPECT_GE(flow, 1.2);
    EXPECT_LE(flow, 1.9);
    EXPECT_LT(most_close, 20);
    EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
    EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
  }
}

void expect_both_ways_clear(int door_width, int door_length, std::uint64_t seed) {
  SCOPED_TRACE(testing::Message() << door_width << " m by " << door_length << " m, seed " << seed);
  Scene scene(two_rooms(door_width, door_length), {.seed = seed});
  scene.leave_on_arrival = true;
  const auto send_across = [&](int from_x, float to_x) {
    for (const AgentIndex agent : scene.fill({from_x, 5, 10, 11}, 100)) {
      scene.send(agent, {to_x, scene.where(agent).y}, 1);
    }
  };
  send_across(8, 38.0F + door_length);
  send_across(22 + door_length, 2);
  int most_close = 0;
  const float seconds =
      scene.run(600, [&] { most_close = std::max(most_close, scene.count_closer_than(0.4F)); });
  show_figure("seconds", seconds);
  show_figure("most closer than 0.4 m", most_close);
  EXPECT_EQ(scene.arrivals, 200);
  EXPECT_LT(most_close, 20);
  EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
  EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
  scene.run_for(20);
  EXPECT_EQ(scene.crowd.counters().doors_taking_turns, 0);
}

TEST(SlowThrong, ADoorUsedBothWaysLetsEverybodyThrough) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) expect_both_ways_clear(1, 1, seed);
}

TEST(SlowThrong, SoDoAWideDoorAndAnAlley) {
  expect_both_ways_clear(2, 1, 0);
  expect_both_ways_clear(3, 1, 0);
  expect_both_ways_clear(1, 12, 0);
  expect_both_ways_clear(2, 12, 0);
}

TEST(SlowThrong, TwoStreamsPassInAStreet) {
  for (const int width : {4, 8}) {
    Scene scene(grid_of({{0, 0, 100, width}}));
    scene.leave_on_arrival = true;
    for (const auto& [from_x, to_x] : {std::pair{5, 98.0F}, {55, 2.0F}}) {
      for (const AgentIndex agent : scene.fill({from_x, 0, 40, width}, 40 * width)) {
        scene.send(agent, {to_x, scene.where(agent).y}, 1);
      }
    }
    const float seconds = scene.run(400);
    show_figure("seconds", seconds);
    EXPECT_LT(seconds, 200);
    EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
  }
}

TEST(SlowThrong, FourStreamsClearACrossing) {
  Scene scene(grid_of({{0, 47, 100, 6}, {47, 0, 6, 100}}));
  scene.leave_on_arrival = true;
  for (const auto& [from, to] : {std::pair{10, 90.0F}, {60, 10.0F}}) {
    for (const AgentIndex agent : scene.fill({from, 47, 30, 6}, 90)) {
      scene.send(agent, {to, scene.where(agent).y}, 1);
    }
    for (const AgentIndex agent : scene.fill({47, from, 6, 30}, 90)) {
      scene.send(agent, {scene.where(agent).x, to}, 1);
    }
  }
  show_figure("seconds", scene.run(300));
  show_figure("rescues", scene.crowd.counters().stuck_rescues);
  EXPECT_EQ(scene.arrivals, 360);
}

TEST(Throng, ThoseWhoAllComeToOnePointFromOneSideAllSettle) {
  Scene scene(grid_of({{0, 0, 60, 60}}));
  for (int count = 0; count < 60; ++count) scene.send(scene.add({10, 10}), {40, 40}, 0.25F, 3.4F);
  EXPECT_LT(scene.run(120), 80);
  EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
}

// Walkers who have not moved since `before` though nobody is near them.
int count_caught_alone(const Scene& scene, std::vector<glm::vec2>& before) {
  const auto walks = [&](AgentIndex agent) {
    return scene.crowd.state(agent) == MoveState::kWalking;
  };
  int caught = 0;
  for (AgentIndex agent = 0; agent < before.size(); ++agent) {
    const glm::vec2 at = scene.where(agent);
    if (xz_length(at - std::exchange(before[agent], at)) > 0.05F || !walks(agent)) continue;
    int near = 0;
    for (AgentIndex other = 0; other < before.size(); ++other) {
      near += walks(other) && xz_length(scene.where(other) - at) < 2 ? 1 : 0;
    }
    caught += near == 1 ? 1 : 0;
  }
  return caught;
}

TEST(SlowThrong, NobodyIsDrivenFarBackOrCaughtOnACornerInABusyTown) {
  std::uint64_t rescues = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Scene scene(small_town(120, seed), {.seed = seed});
    scene.leave_on_arrival = true;
    Random random(seed, 0, 0);
    std::vector<float> due_s;
    for (int count = 0; count < 1000; ++count) {
      const GroundPoint from = scene.mesh.random_point(random);
      const GroundPoint to = scene.mesh.random_point(random);
      scene.crowd.go(scene.add_at(from), {to});
      due_s.push_back(15 + 1.25F * scene.router.find(from, to).length_m /
                               personal_speed_m_s(seed, count));
    }
    std::vector<glm::vec2> before(1000);
    while (scene.arrivals < 1000 && scene.seconds() < 200) {
      for (const Arrival& arrival : scene.step().arrivals) {
        EXPECT_LT(scene.seconds(), due_s[arrival.agent]);
      }
      // Longer than a short wait at a door, and twice within the 15 s before a rescue.
      if (scene.ticks % 140 == 0) {
        EXPECT_EQ(count_caught_alone(scene, before), 0) << seed;
      }
    }
    EXPECT_EQ(scene.arrivals, 1000);
    rescues += scene.crowd.counters().stuck_rescues;
  }
  // Opposing streams can knot at a corner, which is what the rescue is for.
  EXPECT_LE(rescues, 3);
}

TEST(SlowThrong, ACrowdPressingOnAWallStaysOnItsSideAndSettles) {
  Scene scene(grid_of({{0, 0, 30, 30}, {31, 0, 5, 30}}));
  for (const AgentIndex agent : scene.fill({0, 0, 28, 30}, 500)) {
    scene.send(agent, {29.9F, 15}, 0.3F, 12);
  }
  const float seconds = scene.run(120);
  show_figure("seconds", seconds);
  EXPECT_EQ(scene.arrivals, 500);
  EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
  EXPECT_LT(scene.count_closer_than(0.4F), 25);
  for (AgentIndex agent = 0; agent < 500; ++agent) EXPECT_LT(scene.where(agent).x, 30);
}

TEST(Throng, ThoseWhoLeaveOnePointSpreadOutInsideTheWalls) {
  Scene scene(grid_of({{0, 0, 80, 6}}));
  for (int count = 0; count < 100; ++count) scene.send(scene.add({5, 0.3F}), {79, 3});
  scene.run_for(25);
  EXPECT_LT(scene.count_closer_than(0.4F), 5);
  EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
}

TEST(Throng, ThoseWhoStandOnOnePointSpreadOutAndComeToRest) {
  Scene scene(grid_of({{0, 0, 12, 12}}));
  for (int count = 0; count < 40; ++count) scene.add({1, 1});
  scene.run_for(35);
  EXPECT_EQ(scene.count_closer_than(0.3F), 0);
  EXPECT_TRUE(scene.step().changed.empty());
  EXPECT_GE(scene.wall_gap_m, kClearOfWallsM);
}

}  // namespace
}  // namespace townsfolk::nav::scenes
