// Level of detail: being watched changes how an agent is moved, but not when it arrives.
#include <gtest/gtest.h>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

// The seconds at which a guard reaches each waypoint, on two rounds of a block.
std::vector<float> patrol_times(const std::function<void(Scene&)>& set_watch) {
  Scene scene(grid_of({{0, 0, 96, 64}}, {{10, 10, 76, 44}}));
  const std::array<glm::vec2, 5> waypoints{{{48, 5}, {60, 5}, {91, 32}, {48, 59}, {5, 32}}};
  const AgentIndex guard = scene.add(waypoints.back());
  std::vector<float> times;
  for (std::size_t leg = 0; leg < 2 * waypoints.size(); ++leg) {
    scene.send(guard, waypoints[leg % waypoints.size()], 1);
    set_watch(scene);
    glm::vec2 last = scene.where(guard);
    int still_ticks = 0;
    scene.run(120, [&] {
      still_ticks =
          std::exchange(last, scene.where(guard)) == scene.where(guard) ? still_ticks + 1 : 0;
      EXPECT_LT(still_ticks, 3);
      set_watch(scene);
    });
    times.push_back(scene.seconds());
  }
  EXPECT_EQ(scene.arrivals, times.size());
  return times;
}

TEST(Detail, APatrolKeepsItsTimesWatchedFromNearFromTheEdgeAndNotAtAll) {
  const std::vector<float> near = patrol_times([](Scene& scene) { scene.watch({{48, 32}}, 60); });
  const std::vector<float> unseen = patrol_times([](Scene& scene) { scene.watch({}); });
  const std::vector<float> edge = patrol_times([](Scene& scene) { scene.watch({{20, 0}}, 20); });
  const std::vector<float> flickering = patrol_times([](Scene& scene) {
    scene.watch({scene.where(0) + glm::vec2(scene.ticks % 40 < 5 ? 0 : 60)});
  });
  for (std::size_t leg = 0; leg < near.size(); ++leg) {
    for (const std::vector<float>* other : {&unseen, &edge, &flickering}) {
      EXPECT_NEAR((*other)[leg], near[leg], 0.02F * near[leg]);
    }
  }
}

TEST(Detail, WalksTakeTheSameTimeWatchedOrNot) {
  const Grid town = small_town(120, 1);
  Scene watched(town);
  Scene unwatched(town);
  unwatched.watch({});
  Random random(1, 0, purpose("walks"));
  float worst = 0;
  for (int walk = 0; walk < 150; ++walk) {
    const GroundPoint from = watched.mesh.random_point(random);
    const GroundPoint to = watched.mesh.random_point(random);
    std::array<float, 2> seconds{};
    for (Scene* scene : {&watched, &unwatched}) {
      const AgentIndex agent = scene->add_at(from);
      scene->crowd.go(agent, {to});
      seconds[scene == &watched] = scene->run(300);
      EXPECT_LE(distance_between(scene->crowd.position(agent).position, to.position), 0.3F);
      scene->crowd.set_present(agent, false);
    }
    worst = std::max(worst, std::abs(seconds[1] / seconds[0] - 1));
  }
  show_figure("worst difference", worst);
  EXPECT_LE(worst, 0.05F);
}

TEST(Detail, DawdlersAndRunnersFindTheirWayToo) {
  for (const float pace : {0.3F, 2.0F, 4.0F}) {
    Scene scene(small_town(80, 1));
    scene.leave_on_arrival = true;
    Random random(1, 0, purpose("paces"));
    for (int walker = 0; walker < 40; ++walker) {
      const AgentIndex agent = scene.add_at(scene.mesh.random_point(random));
      scene.crowd.go(agent, {.point = scene.mesh.random_point(random), .pace = pace});
    }
    scene.run(130 / pace);
    EXPECT_EQ(scene.arrivals, 40) << pace;
    EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0) << pace;
  }
}

TEST(SlowDetail, AndSoTheyDoAmongOthersWhereThereIsNoThrong) {
  std::array<double, 2> total_s{};
  for (const bool watched : {false, true}) {
    Scene scene(small_town(200, 2));
    scene.leave_on_arrival = true;
    if (!watched) scene.watch({});
    Random random(2, 0, purpose("walks"));
    for (int walker = 0; walker < 1000; ++walker) {
      const AgentIndex agent = scene.add_at(scene.mesh.random_point(random));
      scene.crowd.go(agent, {scene.mesh.random_point(random)});
    }
    scene.run(400, [&] { total_s[watched] += scene.crowd.counters().walking * kStepS; });
    EXPECT_EQ(scene.arrivals, 1000);
    EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
  }
  show_figure("watched over unwatched", total_s[1] / total_s[0]);
  EXPECT_NEAR(total_s[1] / total_s[0], 1, 0.05);
}

TEST(Detail, AnUnwatchedWalkerIsSeldomUpdatedAndAlwaysWhereItsVelocityLed) {
  for (int hidden_ticks = 600; hidden_ticks < 600 + kLongStepTicks; hidden_ticks += 5) {
    Scene scene(grid_of({{0, 0, 100, 4}}));
    const auto expect_on_time = [&] {
      EXPECT_NEAR(scene.where(0).x, 1 + 1.2F * scene.seconds(), 0.002);
      EXPECT_EQ(scene.crowd.coordinates(0), scene.crowd.position(0).position);
    };
    scene.watch({});
    scene.send(scene.crowd.add(7, scene.at({1, 2}), 1.2F), {99, 2});
    int listed = 0;
    while (scene.ticks < hidden_ticks) {
      listed += scene.step().changed.size();
      expect_on_time();
    }
    EXPECT_LE(listed, hidden_ticks / 50);
    EXPECT_NEAR(scene.crowd.velocity(0).x, 1.2F, 1e-4);
    scene.watch({{40, 2}});
    scene.run_for(1, [&] {
      EXPECT_TRUE(scene.crowd.is_watched(0));
      expect_on_time();
    });
  }
}

// Sends each agent somewhere, and again whenever it has arrived.
void wander(Scene& scene, Random& random, float pace_max = 1) {
  for (AgentIndex agent = 0; agent < scene.crowd.size(); ++agent) {
    if (scene.crowd.state(agent) != MoveState::kStanding) continue;
    scene.crowd.go(agent,
                   {.point = scene.mesh.random_point(random), .pace = random.between(1, pace_max)});
  }
}

float square_distance_m(glm::vec2 a, glm::vec2 b) {
  return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y));
}

TEST(Detail, JustThoseOnWatchedGroundAreAtFullDetail) {
  Scene scene(small_town(160, 1));
  Random random(1, 0, purpose("walks"));
  for (int walker = 0; walker < 400; ++walker) scene.add_at(scene.mesh.random_point(random));
  while (scene.ticks < 600) {
    // The viewer walks, and jumps once.
    const glm::vec2 viewer(30 + 0.07F * scene.ticks, scene.ticks < 300 ? 40 : 110);
    scene.watch({viewer}, 20);
    if (scene.ticks % 200 == 100) wander(scene, random);
    scene.step();
    const bool has_settled = scene.ticks % 300 > 10;
    for (AgentIndex agent = 0; agent < scene.crowd.size(); ++agent) {
      const float away_m = square_distance_m(scene.where(agent), viewer);
      const bool watched = scene.crowd.is_watched(agent);
      ASSERT_TRUE(watched || away_m > 19.9F) << agent << " at step " << scene.ticks;
      ASSERT_TRUE(!watched || away_m < 25 || !has_settled) << agent << " at step " << scene.ticks;
    }
  }
}

TEST(Detail, FindsEveryoneNearAPointWatchedOrNot) {
  Scene scene(small_town(160, 1));
  scene.watch({{50, 50}}, 30);
  Random random(1, 0, purpose("queries"));
  for (int walker = 0; walker < 300; ++walker) scene.add_at(scene.mesh.random_point(random));
  std::size_t total = 0;
  std::vector<AgentIndex> found;
  scene.run_for(40, [&] {
    wander(scene, random, 6);
    scene.crowd.teleport(random.below(300), scene.mesh.random_point(random));
    scene.crowd.stop(random.below(300));
    scene.crowd.set_present(random.below(300), random.below(4) != 0);
    const glm::vec2 centre{random.between(-20, 180), random.between(-20, 180)};
    const float reach_m = random.between(0, 40);
    for (const auto whom : {Crowd::Whom::kPresent, Crowd::Whom::kPresentAndAbsent}) {
      std::vector<AgentIndex> expected;
      for (AgentIndex agent = 0; agent < scene.crowd.size(); ++agent) {
        const bool counts =
            whom != Crowd::Whom::kPresent || scene.crowd.state(agent) != MoveState::kAbsent;
        if (counts && square_distance_m(xz(scene.crowd.coordinates(agent)), centre) <= reach_m) {
          expected.push_back(agent);
        }
      }
      scene.crowd.find_near(centre, reach_m, whom, found);
      EXPECT_EQ(found, expected);
      total += found.size();
    }
  });
  EXPECT_GT(total, 10'000);
}

TEST(Detail, FindsEachAgentOnceWhereFarTilesShareAList) {
  MeshData strip;
  for (const glm::vec2 corner : {glm::vec2(0, 0), {16'000, 0}, {16'000, 8}, {0, 8}}) {
    strip.edges.push_back({corner, 0, kNoPolygon});
  }
  strip.first_edge.push_back(4);
  Scene scene(strip);
  scene.add({100, 4});
  scene.add({100 + 8192, 4});
  std::vector<AgentIndex> found;
  scene.crowd.find_near({100, 4}, 5, Crowd::Whom::kPresent, found);
  EXPECT_EQ(found, std::vector<AgentIndex>{0});
  scene.crowd.find_near({100, 4}, INFINITY, Crowd::Whom::kPresent, found);
  EXPECT_EQ(found, (std::vector<AgentIndex>{0, 1}));
  scene.crowd.find_near({NAN, 4}, 5, Crowd::Whom::kPresent, found);
  EXPECT_TRUE(found.empty());
}

TEST(Detail, AnUnwatchedWalkerDoesNotPassThroughANewBlock) {
  for (int closing_tick = 100; closing_tick < 300; closing_tick += 7) {
    Scene scene(grid_of({{0, 0, 100, 4}}));
    scene.watch({});
    scene.send(scene.add({1, 2}), {99, 2});
    while (scene.ticks < closing_tick) scene.step();
    const float gate_x = scene.where(0).x + 2;
    scene.crowd.set_blocks({{.centre = {gate_x, 0, 2}, .half_m = {0.2F, 3}}});
    scene.run_for(10, [&] { EXPECT_LT(scene.crowd.coordinates(0).x, gate_x); });
    EXPECT_GE(scene.where(0).x, gate_x - 2.001F);
  }
}

TEST(Detail, LongStepsAreSpreadOverTheTicks) {
  Scene scene(grid_of({{0, 0, 200, 100}}));
  scene.watch({});
  for (const AgentIndex agent : scene.fill({0, 0, 100, 100}, 8000)) {
    scene.send(agent, scene.where(agent) + glm::vec2(90, 0));
  }
  scene.step();
  for (int tick = 0; tick < 40; ++tick) EXPECT_LT(scene.step().changed.size(), 8000 / 8);
  EXPECT_EQ(scene.crowd.counters().at_full_detail, 0);
}

}  // namespace
}  // namespace townsfolk::nav::scenes
