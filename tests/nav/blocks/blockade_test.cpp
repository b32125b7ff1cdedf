#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

bool is_within_any(std::span<const Block> blocks, float margin_m, glm::vec2 from, glm::vec2 to) {
  return std::ranges::any_of(
      blocks, [&](const Block& block) { return block.grown(margin_m).meets(from, to); });
}

TEST(BlockTracker, AThrongPressedAgainstAGateAsItShutsIsNotPushedThrough) {
  Scene scene(grid_of({{0, 0, 40, 4}}));
  for (const AgentIndex agent : scene.fill({2, 0, 16, 4}, 100)) scene.send(agent, {38, 2});
  scene.run_for(6);
  const std::vector<Block> gate{{{20, 0, 2}, {0, 1}, {2, 0}}};
  scene.crowd.set_blocks(gate);
  scene.run_for(3);
  std::vector<AgentIndex> behind;
  for (AgentIndex agent = 0; agent < 100; ++agent) {
    EXPECT_GT(std::abs(scene.where(agent).x - 20), 0.19F);
    if (scene.where(agent).x < 20) behind.push_back(agent);
  }
  ASSERT_GT(behind.size(), 50);
  EXPECT_GE(scene.crowd.counters().routes_unreachable, behind.size());
  for (const AgentIndex agent : behind) scene.send(agent, {19.7F, 2}, 0.02F, 0);
  scene.run_for(10, [&] {
    for (const AgentIndex agent : behind) ASSERT_LT(scene.where(agent).x, 19.81F);
  });
}

TEST(BlockTracker, ThoseWhoStandUnderACartStepOffAndAGoalUnderItMovesBeside) {
  Scene scene(grid_of({{0, 0, 30, 30}}));
  const std::vector<AgentIndex> standers = scene.fill({12, 12, 6, 6}, 30);
  const std::vector<Block> cart{{{15, 0, 15}, {0.8F, 0.6F}, {3, 2}}};
  scene.crowd.set_blocks(cart);
  const AgentIndex walker = scene.add({2, 2});
  scene.send(walker, {15, 15});
  scene.run_for(25);
  EXPECT_EQ(scene.arrivals, 1);
  for (AgentIndex agent = 0; agent <= walker; ++agent) {
    EXPECT_FALSE(is_within_any(cart, 0.19F, scene.where(agent), scene.where(agent)));
    EXPECT_LT(xz_length(scene.where(agent) - glm::vec2(15, 15)), 6);
  }
}

TEST(BlockTracker, ABlockIsOnOneFloorAndALinkLeadsPastIt) {
  Scene scene(two_floors());
  const GroundPoint below = scene.on_floor({3, 0, 1});
  const GroundPoint above = scene.on_floor({3, 3, 1});
  const GroundPoint ramp = scene.on_floor({23, 0.75F, 0.5F});
  scene.crowd.set_blocks({{{10, 3, 1}, {0, 1}, {3, 0.2F}}});
  const AgentIndex descending = scene.add_at(above);
  const AgentIndex climbing = scene.add_at(below);
  scene.crowd.go(descending, {ramp});
  scene.crowd.go(climbing, {above});
  scene.run(60);
  EXPECT_EQ(scene.arrivals, 1);
  EXPECT_LT(distance_between(scene.crowd.position(descending).position, ramp.position), 0.4F);
  EXPECT_EQ(scene.crowd.counters().routes_unreachable, 1);

  // With the ladder's foot covered, the way down is by the ramp.
  scene.crowd.set_blocks({{{1, 0, 1}, {1, 0}, {0.5F, 0.3F}}});
  scene.crowd.teleport(descending, above);
  scene.crowd.go(descending, {scene.on_floor({6, 0, 1})});
  EXPECT_GT(scene.run(90), 25);
  EXPECT_EQ(scene.arrivals, 2);
}

// Blocks come and go among walkers, of whom some are watched. Gives the final hash.
std::uint64_t walk_among_changing_blocks(std::uint64_t seed) {
  constexpr AgentIndex kWalkers = 200;
  Scene scene(small_town(70, seed), {.seed = seed, .route_work_per_step = 4000});
  scene.watch({{20, 20}});
  Random random(seed, 0, purpose("blocks"));
  std::vector<glm::vec2> last;
  last.reserve(kWalkers);
  for (AgentIndex agent = 0; agent < kWalkers; ++agent) {
    last.push_back(scene.where(scene.add_at(scene.mesh.random_point(random))));
  }
  std::vector<Block> blocks;
  std::vector<bool> was_clear(kWalkers);
  const auto check = [&] {
    for (AgentIndex agent = 0; agent < kWalkers; ++agent) {
      const glm::vec2 at = scene.where(agent);
      // A long step may turn a corner, so its chord is held only to the block itself.
      ASSERT_FALSE(was_clear[agent] && (is_within_any(blocks, 0.1F, at, at) ||
                                        is_within_any(blocks, 0, last[agent], at)))
          << "seed " << seed << ", agent " << agent << ", step " << scene.ticks;
      if (!is_within_any(blocks, 0.32F, at, at)) was_clear[agent] = true;
      last[agent] = at;
    }
  };
  for (int round = 0; round < 24; ++round) {
    if (round % 3 == 2) blocks.erase(blocks.begin() + random.below(blocks.size()));
    const float angle = random.between(0, 6.28F);
    blocks.push_back({scene.mesh.random_point(random).position,
                      {std::cos(angle), std::sin(angle)},
                      {random.between(1, 9), random.between(0, 1.5F)}});
    scene.crowd.set_blocks(blocks);
    was_clear.assign(kWalkers, false);
    for (AgentIndex agent = 0; agent < kWalkers; ++agent) {
      if (scene.crowd.state(agent) != MoveState::kStanding || agent % 5 == 0) continue;
      scene.crowd.go(agent, {.point = scene.mesh.random_point(random), .pace = agent % 3 + 1.0F});
    }
    scene.run_for(2.5F, check);
  }
  EXPECT_LT(scene.run(300, check), 300);
  scene.run_for(10, check);
  for (AgentIndex agent = 0; agent < kWalkers; ++agent) {
    EXPECT_FALSE(is_within_any(blocks, 0.15F, scene.where(agent), scene.where(agent))) << agent;
  }
  EXPECT_GT(scene.crowd.counters().routes_round_blocks, 100);
  EXPECT_LE(scene.crowd.counters().stuck_rescues, 2);
  EXPECT_GT(scene.wall_gap_m, 0.24F);
  return scene.hash();
}

TEST(SlowBlockade, NobodyCrossesABlockAndEveryWalkEndsOnAnyNumberOfThreads) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 3);
  const auto on_threads = [](int threads, std::uint64_t seed) {
    return tbb::task_arena(threads).execute([&] { return walk_among_changing_blocks(seed); });
  };
  EXPECT_EQ(on_threads(1, 0), on_threads(3, 0));
  // With seed 4, one walker waits for a door from where a wall keeps it sliding.
  for (std::uint64_t seed = 3; seed <= 4; ++seed) on_threads(1, seed);
}

}  // namespace
}  // namespace townsfolk::nav::scenes
