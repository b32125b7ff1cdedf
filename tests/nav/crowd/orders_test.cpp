// What the crowd promises its caller: orders, reports, the route budget and one hash.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

TEST(Orders, AGoalThatNoRouteLeadsToIsReportedOnce) {
  Scene scene(grid_of({{0, 0, 5, 5}, {7, 0, 5, 5}}));
  scene.send(scene.add({2, 2}), {9, 2});
  const std::vector<Arrival> arrivals = scene.step().arrivals;
  ASSERT_EQ(arrivals.size(), 1);
  EXPECT_FALSE(arrivals[0].reached);
  EXPECT_EQ(scene.crowd.state(0), MoveState::kStanding);
  EXPECT_EQ(scene.crowd.counters().routes_unreachable, 1);
  EXPECT_TRUE(scene.step().arrivals.empty());
}

TEST(Orders, OneWhoIsAlreadyThereArrivesWithoutMoving) {
  Scene scene(grid_of({{0, 0, 9, 9}}));
  scene.send(scene.add({2, 2}), {4, 2}, 3);
  EXPECT_EQ(scene.step().arrivals.size(), 1);
  EXPECT_EQ(scene.where(0), glm::vec2(2, 2));
}

TEST(Orders, NobodyArrivesThroughAWall) {
  Scene scene(grid_of({{0, 0, 9, 9}}, {{4, 0, 1, 7}}));
  scene.send(scene.add({3, 1}), {6, 1}, 4, 4);
  scene.step();
  EXPECT_EQ(scene.crowd.remaining_corners(0).back(), glm::vec3(6, 0, 1));
  scene.run(30);
  EXPECT_GT(scene.where(0).x, 5);
}

TEST(Orders, AStoppedWalkerStaysAndIsNotReportedAsArrived) {
  Scene scene(grid_of({{0, 0, 9, 9}}));
  scene.crowd.go(scene.crowd.add(0, scene.at({1, 1}), 1.2F),
                 {.point = scene.at({1, 8}), .pace = 0.5F});
  scene.run_for(5);
  scene.crowd.stop(0);
  EXPECT_EQ(scene.step().changed.size(), 1);
  scene.run_for(20);
  EXPECT_NEAR(scene.where(0).y, 4, 0.01);
  EXPECT_EQ(scene.crowd.velocity(0), glm::vec3(0));
  EXPECT_EQ(scene.crowd.facing(0), glm::vec2(0, 1));
  EXPECT_EQ(scene.arrivals, 0);
}

TEST(Orders, SearchesShareABudgetAndAStrollDoesNotWaitForThem) {
  Scene scene(small_town(120, 3), {.route_work_per_step = 1});
  for (const AgentIndex agent : scene.fill({0, 0, 120, 2}, 200)) scene.send(agent, {53, 119});
  scene.step();
  const std::uint32_t waiting = scene.crowd.counters().awaiting_route;
  EXPECT_GT(waiting, 150);

  const AgentIndex stroller = scene.add({1, 60});
  scene.send(stroller, {1, 70});
  scene.step();
  EXPECT_EQ(scene.crowd.state(stroller), MoveState::kWalking);
  EXPECT_EQ(scene.crowd.counters().awaiting_route, waiting - 16);
  scene.run_for(1);
  EXPECT_EQ(scene.crowd.counters().routes_found, 201);
}

// Gives a town random orders while the watched area moves, and checks every report against the
// state.
class RandomOrders {
 public:
  explicit RandomOrders(int agents) : scene(small_town(140, 4), {.route_work_per_step = 20'000}) {
    for (int count = 0; count < agents; ++count) {
      scene.add_at(scene.mesh.random_point(random_));
      give_order(count);
    }
  }

  void run(int ticks, bool checked) {
    for (int tick = 0; tick < ticks; ++tick) {
      const glm::vec2 camera(tick * 0.3F, 70);
      scene.watch({camera}, 45);
      scene.players = {{{camera.x, 0, camera.y}, {6, 0, 0}}};
      const std::vector<Seen> before = checked ? look() : std::vector<Seen>();
      for (int order = 0; order < 5; ++order) give_order(random_.below(scene.crowd.size()));
      const CrowdStep& step = scene.step();
      if (checked) check(before, step);
      for (const Arrival& arrival : step.arrivals) give_order(arrival.agent);
    }
  }

  Scene scene;

 private:
  using Seen = std::tuple<glm::vec3, glm::vec3, glm::vec2>;

  std::vector<Seen> look() const {
    const Crowd& crowd = scene.crowd;
    std::vector<Seen> seen;
    seen.reserve(crowd.size());
    for (AgentIndex agent = 0; agent < crowd.size(); ++agent) {
      seen.emplace_back(crowd.position(agent).position, crowd.velocity(agent), crowd.facing(agent));
    }
    return seen;
  }

  void check(const std::vector<Seen>& before, const CrowdStep& step) const {
    ASSERT_TRUE(std::ranges::is_sorted(step.changed));
    const std::vector<Seen> after = look();
    std::uint32_t walking = 0;
    for (AgentIndex agent = 0; agent < after.size(); ++agent) {
      const bool listed = std::ranges::binary_search(step.changed, agent);
      const MoveState state = scene.crowd.state(agent);
      walking += state == MoveState::kWalking;
      if (state == MoveState::kAbsent) {
        ASSERT_FALSE(listed) << agent;
      } else if (!listed) {
        const auto& [position, velocity, facing] = before[agent];
        const glm::vec3 now_at = std::get<0>(after[agent]);
        ASSERT_EQ(after[agent], Seen(now_at, velocity, facing)) << agent;
        ASSERT_LE(distance_between(now_at, position + velocity * kStepS),
                  velocity == glm::vec3(0) ? 0 : 0.003F)
            << agent;
      }
    }
    ASSERT_GE(scene.crowd.counters().walking, walking);
    for (const Arrival& arrival : step.arrivals) ASSERT_TRUE(arrival.reached);
  }

  void give_order(AgentIndex agent) {
    Crowd& crowd = scene.crowd;
    const GroundPoint somewhere = scene.mesh.random_point(random_);
    switch (random_.below(10)) {
      case 0:
        return crowd.stop(agent);
      case 1:
        return crowd.teleport(agent, somewhere);
      case 2:
        return crowd.set_present(agent, random_.below(2) == 0);
      case 3:
        return crowd.face(agent, xz(somewhere.position));
      case 4:
        return crowd.go(agent, {scene.at({41, 61}), 1, 4});
      case 5:
        return crowd.go(agent, {scene.mesh.random_point_near(crowd.position(agent), 6, random_)});
      default:
        return crowd.go(agent, {somewhere});
    }
  }

  Random random_{4, 0, purpose("bustle")};
};

TEST(Orders, WhoeverChangesIsListedAndStaysClearOfWalls) {
  RandomOrders orders(600);
  orders.run(400, true);
  EXPECT_GT(orders.scene.arrivals, 50);
  EXPECT_GE(orders.scene.wall_gap_m, 0.245F);
}

std::uint64_t bustle_hash(int threads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([] {
    RandomOrders orders(9000);
    orders.run(300, false);
    return orders.scene.hash();
  });
}

TEST(SlowOrders, OneHashOnAnyNumberOfThreadsAndEveryVectorWidth) {
  const std::uint64_t expected = bustle_hash(1);
  EXPECT_EQ(bustle_hash(2), expected);
  EXPECT_EQ(bustle_hash(4), expected);
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (const std::int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(bustle_hash(2), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
  show_figure("vector widths", targets.size());
}

TEST(Orders, TheHashNoticesOneStepOfOneWalker) {
  Scene moved(grid_of({{0, 0, 9, 9}}));
  Scene still(grid_of({{0, 0, 9, 9}}));
  moved.send(moved.add({1, 1}), {8, 8});
  still.add({1, 1});
  for (Scene* scene : {&moved, &still}) {
    scene->step();
    scene->crowd.stop(0);
    scene->run_for(1);
  }
  EXPECT_NE(moved.hash(), still.hash());
}

}  // namespace
}  // namespace townsfolk::nav::scenes
