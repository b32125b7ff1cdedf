#include <numbers>

#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

// Nobody jumps, and she gets to her stall in the time that the rest of the way takes.
void expect_ada_to_walk_on(Scene& scene) {
  glm::vec3 last = *scene.position(0);
  const float left_m = nav::distance_between(last, {50, 0, 10});
  int ticks = 0;
  for (; ticks < 2000 && scene.activity(0) != "keep_stall"; ++ticks) {
    for (const proto::AnchorChange& change : scene.tick().anchors) EXPECT_FALSE(change.teleported);
    ASSERT_LT(nav::distance_between(std::exchange(last, *scene.position(0)), *scene.position(0)),
              0.1F);
  }
  EXPECT_NEAR(ticks * nav::kStepS, left_m / scene.town.world().speed_m_s(0), 1);
}

TEST(Holds, OneHeldInMidRouteStandsAndGoesOnFromThereWhenReleased) {
  Scene scene(kFair);
  scene.run_until("09:10");
  carry_out(scene, hold(0, 60));
  const glm::vec3 stopped = *scene.position(0);
  EXPECT_NEAR(stopped.x, 23, 3);
  scene.run_ticks(400);
  EXPECT_EQ(*scene.position(0), stopped);
  EXPECT_EQ(scene.town.explain(0).status, "held by the game");
  carry_out(scene, release(0));
  expect_ada_to_walk_on(scene);
  EXPECT_EQ(scene.measure("held_npcs"), 0);
}

TEST(Holds, ALeaseInRealTimeDoesNotCountExtraTicks) {
  const auto world = world_from(kFair);
  Scene scene(world);
  v1::Order in_real_time = hold(0, 1);
  in_real_time.mutable_hold_npc()->set_real_time(true);
  scene.tick({command(in_real_time), command(hold(1, 1))});
  Simulation town(world, {.threads = 1}, save_of(scene.town));
  for (int tick = 0; tick < 500; ++tick) town.tick({proto::ExtraTick{}});
  town.skip(400);
  EXPECT_FALSE(whereabouts(town, 1).held());
  for (int tick = 0; tick < 19; ++tick) town.tick();
  EXPECT_TRUE(whereabouts(town, 0).held());
  town.tick();
  EXPECT_FALSE(whereabouts(town, 0).held());
}

TEST(Holds, ALeaseRunsOutOnceOrdersStopComing) {
  Scene scene(kFair);
  scene.run_until("09:10");
  carry_out(scene, hold(0, 2));
  for (int renewal = 0; renewal < 5; ++renewal) {
    scene.run_ticks(30);
    carry_out(scene, renewal % 2 == 0 ? animate(0, "attack") : hold(0, 2));
  }
  scene.run_ticks(39);
  EXPECT_TRUE(whereabouts(scene.town, 0).held());
  scene.run_ticks(1);
  EXPECT_FALSE(whereabouts(scene.town, 0).held());
  EXPECT_EQ(animation_of(scene.town, 0), "");
  EXPECT_EQ(scene.notes("released").at(0).text("reason"), "lease");
  expect_ada_to_walk_on(scene);
  EXPECT_EQ(scene.order(animate(0, "attack")).refusal, Refusal::kNotNow);
}

TEST(Holds, AHeldNpcWalksFacesSpeaksAndKeepsItsAnimation) {
  Scene scene(kFair);
  carry_out(scene, hold(0, 600));
  const proto::Changes said = scene.tick({command(animate(0, "attack", "Have at you!"))});
  ASSERT_EQ(said.npc_events.size(), 1);
  EXPECT_EQ(said.npc_events[0].text, "Have at you!");

  carry_out(scene, move_to(0, {30, 10}, glm::vec2(30, 20), 3));
  EXPECT_TRUE(whereabouts(scene.town, 0).walking());
  scene.run_ticks(120);
  const v1::Whereabouts there = whereabouts(scene.town, 0);
  EXPECT_FALSE(there.walking());
  EXPECT_LT(distance_m(there, {30, 10}), 0.11F);
  EXPECT_NEAR(there.heading_rad(), std::numbers::pi / 2, 0.02);
  EXPECT_EQ(animation_of(scene.town, 0), "attack");

  v1::Order jump = move_to(0, {80, 80});
  jump.mutable_move_held_npc()->set_teleport(true);
  const proto::Changes jumped = scene.tick({command(jump)});
  EXPECT_TRUE(std::ranges::any_of(jumped.anchors, &proto::AnchorChange::teleported));
  EXPECT_EQ(*scene.position(0), glm::vec3(80, 0, 80));

  carry_out(scene, block("fence", {50, 70}, 100, 0));
  carry_out(scene, move_to(0, {30, 10}));
  EXPECT_TRUE(whereabouts(scene.town, 0).stranded());
}

TEST(Holds, OneHeldThroughItsRowsAndAJumpOfTheClockTakesUpTheRowThatIsCurrent) {
  Scene scene(kFair);
  carry_out(scene, hold(0, 600));
  carry_out(scene, hold(2, 600));
  ASSERT_TRUE(scene.position(2)) << "a sleeper comes out";
  scene.run_until("09:05");
  scene.set_clock("13:00", 1);
  EXPECT_LT(distance_m(whereabouts(scene.town, 0), {10, 10}), 1);
  carry_out(scene, release(0));
  carry_out(scene, release(2));
  scene.run_until("14:20");
  EXPECT_TRUE(whereabouts(scene.town, 0).indoors());
  EXPECT_TRUE(whereabouts(scene.town, 2).indoors());
}

}  // namespace
}  // namespace townsfolk::sim::orders
