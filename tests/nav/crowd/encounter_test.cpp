// A few walkers: how they pass each other, those who stand, players and floors.
#include <gtest/gtest.h>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

// Runs to the end, and returns the nearest that the first two agents came.
float closest_approach_m(Scene& scene, float limit_s) {
  float closest_m = 100;
  scene.run(limit_s,
            [&] { closest_m = std::min(closest_m, xz_length(scene.where(0) - scene.where(1))); });
  return closest_m;
}

// Counts how often the first agent changes its velocity.
int velocity_changes(Scene& scene, float limit_s) {
  int changes = 0;
  glm::vec3 last(0);
  scene.run(limit_s, [&] {
    const glm::vec3 velocity = scene.crowd.velocity(0);
    changes += distance_between(std::exchange(last, velocity), velocity) > 0.001F;
  });
  return changes;
}

TEST(Encounter, TwoWhoMeetHeadOnPassWithoutTouchingOrDelay) {
  for (int width = 2; width <= 8; width += 3) {
    for (const float offset_m : {0.0F, 0.02F, -0.04F, -0.2F, 0.4F}) {
      Scene scene(grid_of({{0, 0, 22, width}}));
      const float z = width / 2.0F;
      scene.send(scene.add({1, z}), {21, z});
      scene.send(scene.add({21, z + offset_m}), {1, z + offset_m});
      EXPECT_GE(closest_approach_m(scene, 17), 0.5F) << width << " " << offset_m;
      EXPECT_EQ(scene.arrivals, 2);
    }
  }
}

TEST(Encounter, TwoWhosePathsCrossKeepApartAtAnyAngle) {
  for (int degrees = 15; degrees < 180; degrees += 15) {
    Scene scene(grid_of({{0, 0, 30, 30}}));
    const glm::vec2 centre(15, 15);
    const glm::vec2 other(std::cos(degrees / 57.3F), std::sin(degrees / 57.3F));
    for (const glm::vec2 direction : {glm::vec2(1, 0), other}) {
      const AgentIndex agent =
          scene.crowd.add(scene.crowd.size(), scene.at(centre - direction * 10.0F), 1.34F);
      scene.send(agent, centre + direction * 10.0F);
    }
    EXPECT_GE(closest_approach_m(scene, 20), 0.47F) << degrees;
    EXPECT_EQ(scene.arrivals, 2) << degrees;
  }
}

TEST(Encounter, TwoWhoMeetInANarrowAlleyBothGetThrough) {
  Scene scene(grid_of({{0, 0, 6, 7}, {6, 3, 10, 1}, {16, 0, 6, 7}}));
  scene.send(scene.add({2, 3.5F}), {20, 3.5F});
  scene.send(scene.add({20, 3.5F}), {2, 3.5F});
  EXPECT_GE(closest_approach_m(scene, 45), 0.4F);
  EXPECT_EQ(scene.arrivals, 2);
  EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
}

TEST(Encounter, AWalkerHoldsOneVelocityPastThoseWhoAreNotInItsWay) {
  Scene scene(grid_of({{0, 0, 60, 10}}));
  scene.send(scene.add({1, 5}), {59, 5});
  scene.send(scene.add({59, 5.8F}), {1, 5.8F});
  scene.add({20, 4.2F});
  EXPECT_EQ(velocity_changes(scene, 60), 2);  // One change to start, and one to stop.
}

TEST(Encounter, PassingSomebodyTakesFewChangesOfVelocity) {
  Scene scene(grid_of({{0, 0, 40, 10}}));
  scene.send(scene.add({1, 5}), {39, 5});
  scene.send(scene.add({39, 5}), {1, 5});
  EXPECT_LE(velocity_changes(scene, 60), 6);
}

TEST(Encounter, OneWhoStandsInTheOpenIsWalkedRoundAndNotDisturbed) {
  Scene scene(grid_of({{0, 0, 20, 10}}));
  scene.send(scene.add({1, 5}), {19, 5});
  const AgentIndex merchant = scene.add({10, 5});
  EXPECT_GE(closest_approach_m(scene, 16), 0.5F);
  EXPECT_EQ(scene.arrivals, 1);
  EXPECT_EQ(scene.where(merchant), glm::vec2(10, 5));
}

TEST(Encounter, OneWhoStandsInADoorMakesWayAndGoesBack) {
  Scene scene(grid_of({{0, 0, 6, 7}, {6, 3, 1, 1}, {7, 0, 8, 7}}));
  scene.send(scene.add({1, 3.5F}), {14, 3.5F});
  const AgentIndex idler = scene.add({6.5F, 3.5F});
  scene.crowd.face(idler, {0, -2});
  float closest_m = 1;
  scene.run_for(30, [&] {
    closest_m = std::min(closest_m, xz_length(scene.where(0) - scene.where(idler)));
    EXPECT_EQ(scene.crowd.state(idler), MoveState::kStanding);
  });
  EXPECT_GE(closest_m, 0.4F);
  EXPECT_EQ(scene.arrivals, 1);
  EXPECT_EQ(scene.crowd.counters().stuck_rescues, 0);
  EXPECT_LT(xz_length(scene.where(idler) - glm::vec2(6.5F, 3.5F)), 0.05F);
  EXPECT_EQ(scene.crowd.facing(idler), glm::vec2(0, -1));
}

TEST(Encounter, TheAbsentBlockNobody) {
  Scene scene(grid_of({{0, 0, 20, 1}}));
  scene.send(scene.add({1, 0.5F}), {19, 0.5F});
  scene.crowd.set_present(scene.add({10, 0.5F}), false);
  EXPECT_EQ(velocity_changes(scene, 16), 2);
  EXPECT_EQ(scene.crowd.counters().at_full_detail, 1);
}

TEST(Encounter, WalkersGoRoundPlayersWhoStandOrWalkStraightAtThem) {
  for (const float speed_m_s : {0.0F, 1.4F}) {
    Scene scene(grid_of({{0, 0, 30, 10}}));
    scene.send(scene.add({1, 5}), {29, 5});
    Player& player = scene.players.emplace_back(Player{{20, 0, 5}, {-speed_m_s, 0, 0}});
    float closest_m = 100;
    scene.run(25, [&] {
      closest_m = std::min(closest_m, xz_length(scene.where(0) - xz(player.position)));
      player.position += player.velocity_m_s * kStepS;
    });
    EXPECT_GE(closest_m, 0.48F);
    EXPECT_EQ(scene.arrivals, 1);
  }
}

TEST(Encounter, APlayerWhoIsNowhereIsIgnored) {
  Scene scene(grid_of({{0, 0, 20, 4}}));
  scene.send(scene.add({1, 2}), {19, 2});
  scene.players = {
      {{NAN, 0, 2}}, {{5, 0, INFINITY}}, {{1e30F, 0, 2}}, {{9, 0, 3.5F}, {NAN, 0, 1e30F}}};
  EXPECT_EQ(velocity_changes(scene, 16), 2);
}

TEST(Encounter, AWalkerShutInByAPlayerIsRescuedAndCounted) {
  Scene scene(grid_of({{0, 0, 20, 1}}));
  scene.send(scene.add({1, 0.5F}), {19, 0.5F});
  scene.players = {{{10, 0, 0.5F}}};
  const float seconds = scene.run(60);
  EXPECT_GT(seconds, 25);
  EXPECT_EQ(scene.arrivals, 1);
  EXPECT_EQ(scene.crowd.counters().stuck_rescues, 1);
}

TEST(Encounter, ThoseOnOtherFloorsAreNotAvoided) {
  Scene scene(two_floors());
  scene.crowd.go(scene.add_at(scene.on_floor({2, 0, 1})), {scene.on_floor({18, 0, 1})});
  scene.crowd.go(scene.add_at(scene.on_floor({18, 3, 1})), {scene.on_floor({2, 3, 1})});
  scene.players = {{{6, 3, 1}}};
  EXPECT_EQ(velocity_changes(scene, 20), 2);
  EXPECT_EQ(scene.arrivals, 2);
}

TEST(Encounter, TheFloorAboveIsReachedByTheRamp) {
  for (const bool watched : {true, false}) {
    Scene scene(two_floors());
    if (!watched) scene.watch({});
    scene.crowd.go(scene.add_at(scene.on_floor({15, 0, 1})), {scene.on_floor({15, 3, 1})});
    float furthest_x = 0;
    float steepest_m_s = 0;
    scene.run(30, [&] {
      furthest_x = std::max(furthest_x, scene.where(0).x);
      steepest_m_s = std::max(steepest_m_s, scene.crowd.velocity(0).y);
    });
    EXPECT_GE(furthest_x, 25.99F);
    EXPECT_NEAR(steepest_m_s, 0.33F, 0.06F);
    EXPECT_EQ(scene.arrivals, 1);
    EXPECT_FLOAT_EQ(scene.crowd.position(0).position.y, 3);
  }
}

TEST(Encounter, ALinkIsCrossedAtWalkingPace) {
  for (const bool watched : {true, false}) {
    Scene scene(two_floors());
    if (!watched) scene.watch({});
    scene.crowd.go(scene.crowd.add(0, scene.on_floor({5, 3, 1}), 1),
                   {scene.on_floor({5, 0, 1}), 0.02F});
    EXPECT_NEAR(scene.run(30), 4 + 3 + 4, 0.4);
    EXPECT_EQ(scene.crowd.position(0).polygon, 0);
  }
}

TEST(Encounter, AnOrderGivenOnALinkWaitsForItsEnd) {
  for (const bool stop : {true, false}) {
    Scene scene(two_floors());
    scene.crowd.go(scene.crowd.add(0, scene.on_floor({2, 3, 1}), 1), {scene.on_floor({5, 0, 1})});
    scene.run_for(2.5F);
    ASSERT_NEAR(scene.crowd.position(0).position.y, 1.5F, 0.5F);
    EXPECT_NEAR(scene.crowd.velocity(0).y, -1, 0.05);
    stop ? scene.crowd.stop(0) : scene.crowd.go(0, {scene.on_floor({9, 0, 1})});
    scene.run(30);
    EXPECT_EQ(scene.arrivals, stop ? 0 : 1);
    EXPECT_LE(distance_between(scene.crowd.position(0).position, {stop ? 1 : 9, 0, 1}), 0.3F);
  }
}

}  // namespace
}  // namespace townsfolk::nav::scenes
