#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

constexpr std::uint8_t kAdmitted = 1;

// Gate 0 fills the gap from z = 2 to 6 in a wall at x = 20, and gate 1 the gap from z = 24 to 28.
Scene walled_town(bool is_watched) {
  return Scene(grid_of({{0, 0, 41, 30}}, {{20, 0, 1, 2}, {20, 6, 1, 18}, {20, 28, 1, 2}}),
               {.seed = is_watched ? 1U : 2U,
                .gates = {{{20.5F, 0, 4}, {0, 1}, {2, 0}}, {{20.5F, 0, 26}, {0, 1}, {2, 0}}},
                .kinds = {{.stopped_by = 3}, {}}});
}

class ShutGate : public testing::TestWithParam<bool> {
 protected:
  ShutGate() {
    if (!GetParam()) scene_.watch({});
  }

  Scene scene_ = walled_town(GetParam());
};

TEST_P(ShutGate, AdmitsSomeWhileTheOthersGoRound) {
  scene_.crowd.set_shut_gates(1);
  const std::vector<AgentIndex> agents = scene_.fill({2, 1, 8, 6}, 20);
  for (const AgentIndex agent : agents) {
    if (agent % 2 == 1) scene_.crowd.set_body(agent, kAdmitted);
    scene_.send(agent, {36, 4}, 3, 5);
  }
  std::vector<float> crossed_at_z(agents.size());
  scene_.run(120, [&] {
    for (const AgentIndex agent : agents) {
      const glm::vec2 at = scene_.where(agent);
      if (std::abs(at.x - 20.5F) < 0.15F) crossed_at_z[agent] = at.y;
    }
  });
  EXPECT_EQ(scene_.arrivals, 20);
  for (const AgentIndex agent : agents) {
    EXPECT_NEAR(crossed_at_z[agent], agent % 2 == 1 ? 4 : 26, 2) << agent;
  }
}

TEST_P(ShutGate, CatchesNobodyWheneverItShuts) {
  for (const AgentIndex agent : scene_.fill({12, 1, 16, 6}, 90)) {
    if (agent % 3 != 0) scene_.send(agent, {agent % 3 == 1 ? 38 : 2, 4}, 2, 6);
  }
  scene_.add({20.5F, 4});
  const auto count_inside = [&] {
    int count = 0;
    for (AgentIndex agent = 0; agent < scene_.crowd.size(); ++agent) {
      count += std::abs(scene_.where(agent).x - 20.5F) < 0.19F ? 1 : 0;
    }
    return count;
  };
  scene_.run_for(2);
  ASSERT_GT(count_inside(), 0);
  scene_.crowd.set_shut_gates(3);
  scene_.run_for(3);
  std::vector<bool> is_east;
  is_east.reserve(scene_.crowd.size());
  for (AgentIndex agent = 0; agent < scene_.crowd.size(); ++agent) {
    is_east.push_back(scene_.where(agent).x > 20.5F);
  }
  scene_.run_for(20, [&] { ASSERT_EQ(count_inside(), 0); });
  for (AgentIndex agent = 0; agent < scene_.crowd.size(); ++agent) {
    EXPECT_EQ(scene_.where(agent).x > 20.5F, is_east[agent]) << agent;
  }
}

INSTANTIATE_TEST_SUITE_P(WatchedOrNot, ShutGate, testing::Bool());

TEST(GateInTheWay, IsTheOneWithNoWayRoundIt) {
  // The first gate stands free in a hall, and the second closes the corridor beyond.
  Scene scene(grid_of({{0, 0, 20, 20}, {20, 8, 20, 4}}),
              {.gates = {{{10, 0, 10}, {0, 1}, {3, 0}}, {{30, 0, 10}, {0, 1}, {2, 0}}},
               .kinds = {{.stopped_by = 3}, {}}});
  const AgentIndex agent = scene.add({2, 10});
  scene.crowd.set_shut_gates(3);
  scene.step();
  EXPECT_EQ(scene.crowd.gate_in_the_way(agent, scene.at({38, 10})), 1U);
  EXPECT_EQ(scene.crowd.gate_in_the_way(agent, scene.at({25, 10})), std::nullopt);
  scene.crowd.set_body(agent, kAdmitted);
  EXPECT_EQ(scene.crowd.gate_in_the_way(agent, scene.at({38, 10})), std::nullopt);
}

}  // namespace
}  // namespace townsfolk::nav::scenes
