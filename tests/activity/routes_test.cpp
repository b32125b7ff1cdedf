#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/orders/orders.h"

namespace townsfolk::sim::orders {
namespace {

using testing::HasSubstr;
using Kind = TraceEvent::Kind;

float distance_to(const Scene& scene, proto::NpcId npc, glm::vec2 point) {
  return nav::xz_length(nav::xz(scene.position(npc).value()) - point);
}

std::string patrol_world(const std::string& activity) {
  return R"(
map: {size: [70, 10]}
places:
  - {name: beat, at: [5, 4], route: [[5, 4], [8, 4], [11, 4], [14, 4], [17, 4], [20, 4], [23, 4], [26, 4], [26, 7], [5, 7]]}
templates:
  rounds: [go: waypoint, play: look, wait: 2s, play: ""]
people: [{role: guard, schedule: [{at: "06:00", go: beat, do: )" +
         activity + "}]}]\n";
}

TEST(Routes, APatrolNeverHaltsAtItsPoints) {
  for (const char* activity : {"patrol", "patrol, with: {pace: 3}"}) {
    Scene scene(patrol_world(activity));
    scene.run_ticks(20);
    glm::vec3 before = scene.position(0).value();
    for (int tick = 0; tick < 1200; ++tick) {
      for (const proto::AnchorChange& change : scene.tick().anchors) {
        ASSERT_TRUE(change.anchor.moving()) << activity << " at tick " << tick;
      }
      const glm::vec3 now = scene.position(0).value();
      ASSERT_GT(nav::distance_between(now, std::exchange(before, now)), 0.01F) << activity << tick;
    }
  }
}

TEST(Routes, OneWhoPlaysAtAPointStandsStillThere) {
  Scene scene(patrol_world("rounds"));
  int ticks_looking = 0;
  glm::vec3 before{};
  for (int tick = 0; tick < 600; ++tick) {
    scene.tick();
    const glm::vec3 now = scene.position(0).value();
    if (animation_of(scene.town, 0) == "look") {
      ++ticks_looking;
      EXPECT_EQ(now, before) << tick;
    }
    before = now;
  }
  EXPECT_GT(ticks_looking, 100);
}

constexpr const char* kWalls = R"(
map: {size: [50, 20]}
places: [{name: walls, at: [5, 5], route: [[5, 5], [45, 5], [45, 15], [25, 15], [5, 15]]}]
people: [{role: guard, schedule: [{at: "06:00", go: walls, do: patrol}]}]
)";

// Counts the times that the guard comes within a metre of the point.
int count_visits(Scene& scene, glm::vec2 point, int ticks) {
  int visits = 0;
  for (bool there = false; ticks > 0; --ticks) {
    scene.tick();
    const bool was_there = std::exchange(there, distance_to(scene, 0, point) < 1);
    visits += there && !was_there ? 1 : 0;
  }
  return visits;
}

TEST(Routes, APatrolPassesOverThePointsThatItCannotReach) {
  Scene scene(kWalls);
  while (distance_to(scene, 0, {15, 5}) > 1) scene.tick();
  carry_out(scene, block("wall", {35, 10}, 30, 0, std::numbers::pi_v<float> / 2));
  EXPECT_GE(count_visits(scene, {25, 15}, 4000), 3);
  carry_out(scene, unblock("wall"));
  EXPECT_GE(count_visits(scene, {45, 5}, 4000), 2);
}

TEST(Routes, APatrolGoesOnFromAPointThatABlockCovers) {
  Scene scene(kWalls);
  carry_out(scene, block("cart", {45, 5}, 8, 8));
  EXPECT_GE(count_visits(scene, {5, 15}, 6000), 3);
}

TEST(Routes, APatrolThatCanReachNoOtherPointIsReportedOnceAndGoesOnWhenItCan) {
  Scene scene(kWalls);
  while (distance_to(scene, 0, {20, 5}) > 1) scene.tick();
  carry_out(scene, block("west", {12, 10}, 30, 0, std::numbers::pi_v<float> / 2));
  carry_out(scene, block("east", {22, 10}, 30, 0, std::numbers::pi_v<float> / 2));
  scene.run_ticks(1000);
  EXPECT_EQ(scene.entries(Kind::kUnreachable, "patrol").size(), 1U);
  EXPECT_THAT(scene.town.explain(0).status, HasSubstr("stranded"));
  EXPECT_THAT(scene.town.explain(0).decisions.back().text, HasSubstr("no way leads"));
  carry_out(scene, unblock("west"));
  carry_out(scene, unblock("east"));
  EXPECT_GE(count_visits(scene, {45, 15}, 2000), 1);
  EXPECT_EQ(scene.town.explain(0).status, "patrol at walls");
}

constexpr const char* kStall = R"(
map: {size: [30, 30]}
clock: {start: "05:59"}
places: [{name: stall, at: [15, 15]}, {name: yard, at: [3, 3]}]
people:
  - {role: merchant, schedule: [{at: "05:00", go: stall, do: keep_stall}]}
  - {role: mate, schedule: [{at: "05:00", go: yard, do: idle}, {at: "06:00", go: stall, do: keep_stall}]}
)";

TEST(Routes, ThoseWhomABlockKeptFromTheirPostsGoThereOnceItIsGone) {
  for (const bool reloads : {false, true}) {
    const auto world = world_from(kStall);
    auto scene = std::make_unique<Scene>(world);
    carry_out(*scene, block("cart", {15, 15}, 4, 4));
    scene->run_ticks(300);
    carry_out(*scene, hold(0, 1));
    scene->run_ticks(300);
    for (const proto::NpcId npc : {0, 1}) ASSERT_GT(distance_to(*scene, npc, {15, 15}), 2);
    Simulation after(world_from(kStall, {}, world), {.threads = 1}, scene->town);
    Simulation& town = reloads ? after : scene->town;
    for (int tick = 0; tick < 20; ++tick) town.tick();
    town.tick({command(unblock("cart"))});
    for (int tick = 0; tick < 200; ++tick) town.tick();
    for (const proto::TrueNpc& npc : town.truth()) {
      EXPECT_LT(nav::xz_length(nav::xz(npc.position) - glm::vec2(15, 15)), 1) << npc.npc << reloads;
    }
  }
}

TEST(Routes, ATreeThatHandlesAFailedWalkIsNotStrandedOnceTheGroundOpens) {
  Scene scene(R"(
map: {size: [40, 20]}
places: [{name: a, at: [5, 10]}, {name: b, at: [35, 10]}]
templates: {work: [wait: 1s, {selector: [go: b, succeed]}, play: work, rest]}
people: [{role: smith, schedule: [{at: "06:00", go: a, do: work}]}]
)");
  carry_out(scene, block("wall", {20, 10}, 30, 0, std::numbers::pi_v<float> / 2));
  scene.run_ticks(100);
  EXPECT_THAT(scene.town.explain(0).status, HasSubstr("stranded"));
  carry_out(scene, unblock("wall"));
  scene.run_ticks(5);
  EXPECT_EQ(scene.town.explain(0).status, "work at a");
}

TEST(Routes, OneWhoIsCutOffTakesAnotherPlaceOfItsTagOnceThatHasRoom) {
  Scene scene(R"(
map: {size: [60, 20]}
clock: {start: "07:58"}
places:
  - {name: far, tags: [bench], at: [55, 10], capacity: 1}
  - {name: near, tags: [bench], at: [5, 10], capacity: 1}
  - {name: yard, at: [20, 10]}
people:
  - {role: early, schedule: [{at: "06:00", go: near, do: idle}, {at: "08:30", go: yard, do: idle}]}
  - {role: late, schedule: [{at: "06:00", go: yard, do: idle}, {at: "08:00", go: bench, do: idle}]}
)");
  carry_out(scene, block("wall", {40, 10}, 30, 0, std::numbers::pi_v<float> / 2));
  scene.run_until("08:29");
  EXPECT_THAT(scene.town.explain(1).status, HasSubstr("stranded"));
  scene.run_until("08:45");
  EXPECT_EQ(scene.town.explain(1).status, "idle at near");
}

}  // namespace
}  // namespace townsfolk::sim::orders
