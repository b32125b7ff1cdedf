// Scenes, and the tree words that name another person.
#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

// Ann is NPC 0, and does `act` from 08:00. Bob is NPC 1, and walks east at 09:00.
std::string two_people(const std::string& act, const std::string& more = "") {
  return kOpenGround + more + "templates:\n  act: " + act + R"(
places: [{name: west, at: [10, 30]}, {name: middle, at: [20, 34]}, {name: east, at: [50, 34]}]
people:
  - {role: a, name: Ann, schedule: [{at: 6:00, go: west, do: idle}, {at: 8:00, go: west, do: act}]}
  - {role: b, name: Bob, speed: 1.1, schedule: [{at: 6:00, go: middle, do: idle}, {at: 9:00, go: east, do: idle}]}
)";
}

const std::string kChat = two_people(
    "[selector: [sequence: [scene: {name: chat, with: Bob}, log: played], log: failed], log: "
    "after, "
    "rest]",
    R"(scenes:
  chat:
    - {first: [log: one, wait: 1s], second: [wait: 3s, log: two]}
    - first: [log: three, wait: 1s]
    - second: {log: four}
)");

bool run_to_first_step(Scene& scene) {
  return run_to(scene, 30, [&] { return !logged(scene).empty(); });
}

TEST(Scenes, AStepStartsWhenAllPartsOfTheLastHaveFinished) {
  Scene scene(kChat);
  scene.run_until("08:40");
  ASSERT_THAT(logged(scene), ElementsAre("one", "two", "three", "four", "played", "after"));
  const std::vector<Scene::Entry> lines = scene.entries(Kind::kLogged);
  EXPECT_EQ(lines[0].npc, 0U);
  EXPECT_EQ(lines[3].npc, 1U);
  EXPECT_NEAR(static_cast<double>(lines[2].tick - lines[0].tick), 60, 4);
  EXPECT_EQ(scene.measure("scenes"), 0);
  EXPECT_EQ(scene.activity(1), "idle");
  scene.town.check_invariants();
}

TEST(Scenes, PartnersFaceEachOtherAndClientsAreTold) {
  Scene scene(kChat);
  SeenProperties seen(scene);
  ASSERT_TRUE(run_to_first_step(scene));
  scene.run_ticks(30);
  EXPECT_LT(apart_m(scene.town, 0, 1), 2);
  for (const proto::NpcId npc : {0U, 1U}) {
    const glm::vec2 way = glm::normalize(spot_of(scene.town, 1 - npc) - spot_of(scene.town, npc));
    EXPECT_GT(glm::dot(scene.town.pose_of(npc).facing, way), 0.95F) << npc;
    EXPECT_EQ(seen.of(npc, "partner"), whole(1 - npc));
    EXPECT_EQ(seen.of(npc, "looks_at"), whole(1 - npc));
  }
  scene.run_until("08:40");
  EXPECT_EQ(seen.of(0, "partner"), proto::PropertyValue());
  EXPECT_EQ(seen.of(1, "partner"), proto::PropertyValue());
}

TEST(Scenes, TakingOneAwayAbortsItForAll) {
  for (const v1::Order& order :
       {orders::hold(0, 60), orders::hold(1, 60), orders::take_out(0), orders::take_out(1)}) {
    SCOPED_TRACE(order.ShortDebugString());
    Scene scene(kChat);
    ASSERT_TRUE(run_to_first_step(scene));
    orders::carry_out(scene, order);
    scene.run_ticks(2);
    EXPECT_EQ(scene.measure("scenes"), 0);
    scene.run_ticks(200);
    EXPECT_THAT(logged(scene), Each(testing::AnyOf("one", "failed", "after")));
    EXPECT_EQ(scene.measure("scenes_total", "aborted"), 1);
    scene.town.check_invariants();
  }
}

TEST(Scenes, FailWithAPartnerWhoIsNotFree) {
  Scene scene(kChat);
  orders::carry_out(scene, orders::hold(1, 60));
  scene.run_until("08:40");
  EXPECT_THAT(logged(scene), ElementsAre("failed", "after"));
}

TEST(Follow, KeepsNearAnNpc) {
  Scene scene(two_people("[follow: {who: Bob, within: 3}, rest]"));
  scene.run_until("08:30");
  float furthest_m = 0;
  scene.on_tick = [&](const proto::Changes&) {
    furthest_m = std::max(furthest_m, apart_m(scene.town, 0, 1));
  };
  scene.run_until("09:45");
  EXPECT_LT(away_m(scene.town, 1, {50, 34}), 1.5F);
  EXPECT_LE(apart_m(scene.town, 0, 1), 3);
  EXPECT_LT(furthest_m, 5);
}

TEST(Follow, KeepsNearAPlayerForItsTime) {
  Scene scene(two_people("[follow: {who: player, within: 2, for: 30s}, log: done, rest]"));
  glm::vec2 player(12, 28);
  for (int tick = 0; tick < 400; ++tick) {
    player.x += 0.05F;
    scene.tick({orders::avatar_at(1, player)});
  }
  scene.run_until("08:28");
  EXPECT_LE(away_m(scene.town, 0, player), 2);
  EXPECT_THAT(logged(scene), IsEmpty());
  scene.run_until("08:33");
  EXPECT_THAT(logged(scene), ElementsAre("done"));
}

TEST(Follow, FailsWhenThePersonIsGone) {
  Scene scene(two_people("[selector: [follow: {who: Bob}, log: lost], rest]"));
  scene.run_until("08:20");
  orders::carry_out(scene, orders::take_out(1));
  scene.run_until("08:25");
  EXPECT_THAT(logged(scene), ElementsAre("lost"));
  scene.town.check_invariants();
}

TEST(StreetEvents, DrawARingWhereTheNpcStandsUntilTheyClose) {
  Scene scene(kOpenGround +
              R"(places: [{name: green, at: [20, 30], radius: 3}, {name: corner, at: [30, 40]}]
templates:
  busk: [go: [30, 30], open_event: {ring: 5, radius: 3, willingness: 1}, wait: 40s, close_event, rest]
people:
  - {role: busker, schedule: [{at: 6:00, go: corner, do: idle}, {at: 8:00, go: corner, do: busk}]}
  - {role: a, count: 8, schedule: [{at: 6:00, go: green, do: idle}]}
)");
  scene.run_until("08:40");
  EXPECT_EQ(scene.entries(Kind::kEventOpened).size(), 1U);
  EXPECT_LT(away_m(scene.town, 0, {30, 30}), 0.5F);
  EXPECT_EQ(scene.count_doing("watch"), 5);
  for (proto::NpcId npc = 1; npc <= 8; ++npc) {
    if (scene.activity(npc) != "watch") continue;
    EXPECT_NEAR(apart_m(scene.town, 0, npc), 3, 0.4);
  }
  scene.run_until("09:20");
  EXPECT_EQ(scene.entries(Kind::kEventClosed).size(), 1U);
  EXPECT_EQ(scene.measure("street_events"), 0);
  EXPECT_EQ(scene.count_doing("idle"), 8);
  scene.town.check_invariants();
}

}  // namespace
}  // namespace townsfolk::sim
