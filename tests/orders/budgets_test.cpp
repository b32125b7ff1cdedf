// Work that grows with the town is spread over ticks and pages.
#include <fmt/core.h>

#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

// The last hundred NPCs are guards, who work far from the others.
std::string large_town(int workers) {
  return fmt::format(R"(
clock: {{start: "09:00"}}
map: {{size: [2000, 2000]}}
places:
  - {{name: field, at: [500, 500], radius: 400}}
  - {{name: gate, at: [1900, 1900], radius: 10}}
  - {{tags: [house], count: 500, radius: 2, indoors: true}}
people:
  - {{role: worker, count: {}, home: house, schedule: [{{at: "06:00", go: field, do: idle}}, {{at: "20:00", go: home, do: sleep}}]}}
  - {{role: guard, count: 100, home: house, schedule: [{{at: "06:00", go: gate, do: idle}}, {{at: "20:00", go: home, do: sleep}}]}}
)",
                     workers);
}

TEST(SlowBudgets, AJumpOfTheClockReachesThoseInViewFirstAndTheRestOverTheNextTicks) {
  Scene scene(large_town(30'000));
  scene.tick({proto::PlaceAvatar{.avatar = 1, .position = {1900, 0, 1900}, .view_range_m = 50}});
  scene.tick({proto::SetClock{{1, 23 * 3600}}});
  EXPECT_EQ(scene.town.counters().indoors, 4096);
  EXPECT_EQ(scene.measure("npcs_awaiting_clock"), 30'100 - 4096);
  for (proto::NpcId guard = 30'000; guard < 30'100; ++guard) EXPECT_FALSE(scene.position(guard));

  // Neither a nudge nor an order makes the jump lose an NPC, or move one twice.
  scene.tick({proto::SetClock{{1, 23 * 3600 + 60}},
              command(set_rows(29'999, {{"06:00", "field", "stroll"}})),
              command(take_out(29'998))});
  scene.town.check_invariants();
  scene.run_ticks(6);
  EXPECT_EQ(scene.measure("npcs_awaiting_clock"), 0);
  EXPECT_EQ(scene.town.counters().indoors, 30'098);
  EXPECT_TRUE(scene.position(29'999));
}

TEST(SlowBudgets, ATownThatIsSavedInTheMiddleOfAJumpGoesOnAlike) {
  const auto world = world_from(large_town(20'000));
  Simulation town(world, {.threads = 1});
  town.tick({proto::SetClock{{900'000, 23 * 3600}}});
  EXPECT_EQ(first_difference(world, town, {.ticks = 4, .every_ticks = 1}), "");
  EXPECT_EQ(town.counters().indoors, 20'100);
}

TEST(SlowBudgets, AReloadInTheMiddleOfAJumpBackLeavesNobodyInTheRowOfTheNight) {
  const auto world = world_from(large_town(10'000));
  Simulation town(world, {.threads = 1});
  town.tick({proto::SetClock{{1, 23 * 3600}}});
  while (town.is_jumping()) town.tick();
  town.tick({proto::SetClock{{1, 11 * 3600}}});
  ASSERT_TRUE(town.is_jumping());
  Simulation reloaded(world, {.threads = 1}, town);
  reloaded.tick();
  EXPECT_EQ(reloaded.counters().indoors, 0);
}

TEST(SlowBudgets, ATownIsCapturedWhileItsRoutesAreCheckedAgainstANewBlock) {
  const auto world = world_from(large_town(6000));
  Simulation town(world, {.threads = 1});
  town.tick({proto::SetClock{{1, 20 * 3600 - 1}}});
  while (town.counters().crowd.walking < 5000) town.tick();
  town.tick({command(block("cart", {1000, 1000}, 3, 2))});
  EXPECT_EQ(first_difference(world, town, {.ticks = 3, .every_ticks = 1}), "");
}

TEST(SlowBudgets, ASmallCircleInADenseCrowdKeepsToTheBudget) {
  Scene scene(R"(
map: {size: [2000, 2000]}
places: [{name: hall, at: [500, 500], radius: 2, indoors: true}]
people: [{role: sleeper, count: 100000, home: hall, schedule: [{at: noon, go: home, do: sleep}]}]
)");
  v1::Order beside = find_within({506, 506}, 1);
  const std::vector<proto::Outcome> outcomes =
      scene.town.apply(std::vector(5, command(beside))).outcomes;
  EXPECT_FALSE(outcomes.front().done->has_next_npc_id());
  EXPECT_EQ(outcomes.back().done->next_npc_id(), 2000);
}

TEST(SlowBudgets, TheSearchesOfATickShareABudgetAndPagesStillGiveEveryone) {
  Scene scene(large_town(100'000));
  v1::Order at_gate;
  at_gate.mutable_find_npcs()->set_place("gate");
  v1::Order guards;
  guards.mutable_find_npcs()->set_role("guard");
  std::vector<proto::Command> flood(10, command(at_gate));
  flood.push_back(command(guards));

  // A paused town has the budget anew in each round.
  for (int round = 0; round < 2; ++round) {
    const std::vector<proto::Outcome> outcomes = scene.town.apply(flood).outcomes;
    EXPECT_EQ(outcomes[1].done->npcs_size(), 100);
    EXPECT_EQ(outcomes[9].done->npcs_size(), 0);
    EXPECT_EQ(outcomes[9].done->next_npc_id(), 2000);
    EXPECT_EQ(outcomes[10].done->npcs_size(), 100);
    EXPECT_FALSE(outcomes[10].done->has_next_npc_id());
  }
  at_gate.mutable_find_npcs()->set_first_npc_id(2000);
  EXPECT_EQ(carry_out(scene, at_gate).npcs_size(), 100);
}

TEST(SlowBudgets, ASmallCircleCostsSoLittleThatHundredsAreAnsweredInFullInOneTick) {
  Scene scene(large_town(100'000));
  scene.run_ticks(30);
  const proto::Truth truth = scene.town.truth();
  std::vector<proto::Command> orders(300);
  for (std::size_t index = 0; index < orders.size(); ++index) {
    orders[index] = command(find_within(nav::xz(truth[index * 300].position), 3));
  }
  const std::vector<proto::Outcome> outcomes = scene.town.apply(orders).outcomes;
  for (std::size_t index = 0; index < orders.size(); ++index) {
    std::vector<proto::NpcId> near;
    for (const auto& other : truth) {
      const glm::vec2 gap = nav::xz(other.position) - nav::xz(truth[index * 300].position);
      if (nav::xz_dot(gap, gap) <= 9) near.push_back(other.npc);
    }
    std::vector<proto::NpcId> found;
    for (const v1::Whereabouts& one : outcomes[index].done->npcs()) found.push_back(one.npc_id());
    ASSERT_EQ(found, near);
    ASSERT_FALSE(outcomes[index].done->has_next_npc_id());
  }
}

TEST(SlowBudgets, ABacklogOfPlansIsGoneInTenSecondsAndANewGoalDoesNotWaitForIt) {
  Scene scene(R"(
clock: {start: "09:00", day_length: 48min}
map: {size: [447, 447]}
places:
  - {tags: [house], count: 2000, radius: 2, indoors: true}
  - {tags: [market], count: 100, radius: 10}
  - {tags: [guild], count: 100, radius: 10}
attributes:
  wealth: {range: [0, 200], weight: 2}
  energy: {range: [0, 20], value: 14, overnight: 10}
  skill: {range: [0, 20]}
activities:
  hawk: {go: market, do: keep_stall, open: "07:00", close: "17:00", needs: {energy: 2}, effects: {wealth: 2, energy: -2}}
  study: {go: guild, do: idle, open: "08:00", close: "16:00", effects: {skill: 2, energy: -1}}
  craft: {go: guild, do: keep_stall, needs: {skill: 12, energy: 2}, effects: {wealth: 6, energy: -2}}
  rest: {go: home, do: sleep, effects: {energy: 3}}
planning: {effort: 0.05}
people:
  - {role: apprentice, count: 20000, home: house, start: {wealth: [0, 5]}, target: {wealth: {at_least: 110}}, days: 3}
)");
  v1::Order order;
  order.mutable_set_goal()->set_npc_id(19'999);
  v1::GoalTarget& target = *order.mutable_set_goal()->add_targets();
  target.set_attribute("skill");
  target.set_at_least(10);
  carry_out(scene, order);
  EXPECT_EQ(scene.measure("goal_plans_total", "new_goal"), 1);
  EXPECT_LT(scene.measure("goal_plans_total"), 256 + 300);
  scene.run_ticks(10 * proto::kTicksPerSecond - 1);
  EXPECT_EQ(scene.measure("goal_plans_total", "start"), 19'999);
}

}  // namespace
}  // namespace townsfolk::sim::orders
