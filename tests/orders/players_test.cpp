#include <absl/strings/str_replace.h>

#include "tests/orders/orders.h"

namespace townsfolk::sim::orders {
namespace {

TEST(Players, AnNpcWithNoMindWavesListensAndThanksAndThenWalksOn) {
  Scene scene(kFair);
  scene.run_until("09:05");
  const auto stand_beside_ada = [&] {
    scene.tick({avatar_at(7, nav::xz(*scene.position(0)) + glm::vec2(0, 2))});
  };
  stand_beside_ada();
  const proto::Changes greeted = scene.tick({command(interact(7, 0, v1::INTERACTION_KIND_GREET))});
  EXPECT_EQ(greeted.npc_events.at(0).text, "greeted");
  EXPECT_EQ(greeted.npc_events.at(0).avatar, 7);
  EXPECT_EQ(animation_of(scene.town, 0), "wave");
  scene.run_ticks(60);

  stand_beside_ada();
  carry_out(scene, interact(7, 0, v1::INTERACTION_KIND_TALK));
  scene.run_ticks(90);
  EXPECT_EQ(animation_of(scene.town, 0), "listen");
  EXPECT_FALSE(whereabouts(scene.town, 0).walking());
  EXPECT_NEAR(whereabouts(scene.town, 0).heading_rad(), 1.57, 0.1);
  carry_out(scene, interact(7, 0, v1::INTERACTION_KIND_GIVE));
  EXPECT_EQ(animation_of(scene.town, 0), "thank");
  scene.run_ticks(41);
  EXPECT_TRUE(whereabouts(scene.town, 0).walking());

  carry_out(scene, interact(7, 0, v1::INTERACTION_KIND_TALK));
  scene.tick({proto::RemoveAvatar{7}});
  EXPECT_TRUE(whereabouts(scene.town, 0).walking());
}

TEST(Players, ReachIsTheWorldsAndEndsAtAWall) {
  const std::string map =
      "type octile\nheight 3\nwidth 12\nmap\n............\n"
      "......@.....\n............\n";
  Scene scene(world_from(R"(
map: {file: room.map}
players: {reach: 4}
places: [{name: post, at: [4.5, 1.5]}]
people: [{role: guard, schedule: [{at: 0:00, go: post, do: idle}]}]
)",
                         {{"room.map", map}}));
  const auto talk_from = [&](glm::vec2 at) {
    const v1::Order talk = interact(1, 0, v1::INTERACTION_KIND_TALK);
    return scene.tick({avatar_at(1, at), command(talk)}).outcomes.at(0).refusal;
  };
  EXPECT_EQ(talk_from({0.3F, 1.5F}), Refusal::kNotNow);
  EXPECT_EQ(talk_from({7.5F, 1.5F}), Refusal::kNotNow);
  EXPECT_EQ(talk_from({0.7F, 1.5F}), Refusal::kNone);
}

TEST(Players, ADancerIgnoresAGiftAndASpectatorThanksAndKeepsItsSlot) {
  Scene scene(kFair);
  scene.run_until("10:30");
  const proto::NpcId spectator = scene.entries(TraceEvent::Kind::kSlotClaimed).at(0).npc;
  for (const proto::NpcId npc : {1U, spectator}) {
    scene.tick({avatar_at(1, nav::xz(*scene.position(npc)) + 1.0F)});
    carry_out(scene, interact(1, npc, v1::INTERACTION_KIND_GIVE));
  }
  EXPECT_EQ(animation_of(scene.town, 1), "dance");
  EXPECT_EQ(animation_of(scene.town, spectator), "thank");
  scene.run_ticks(60);
  EXPECT_TRUE(scene.entries(TraceEvent::Kind::kSlotReleased).empty());
  EXPECT_EQ(scene.activity(1), "dance");
  EXPECT_EQ(scene.activity(spectator), "watch");
}

TEST(Players, APerformanceDrawsACrowdUntilThePlayerStopsWalksOffOrLeaves) {
  Scene scene(absl::StrReplaceAll(kFair, {{"24min", "24h"}}));
  for (const proto::Command& ending : {command(perform(3, false)), avatar_at(3, {54, 60}),
                                       proto::Command(proto::RemoveAvatar{3})}) {
    scene.tick({avatar_at(3, {45, 60})});
    EXPECT_EQ(scene.order(perform(3)).refusal, Refusal::kNotNow);
    const proto::PlaceEvent opened =
        scene.tick({avatar_at(3, {50, 61}), command(perform(3))}).place_events.at(0);
    EXPECT_EQ(opened.performing_avatar, 3);
    EXPECT_EQ(opened.performer, proto::kNoNpc);
    scene.run_ticks(500);
    EXPECT_EQ(scene.count_doing("watch"), 6);
    EXPECT_FALSE(scene.tick({ending}).place_events.at(0).opened);
    EXPECT_EQ(scene.town.counters().slots_held, 0);
    scene.run_ticks(400);
  }
}

TEST(Players, TheGameOpensAnEventWithNoPerformerAndClosesOneWith) {
  Scene scene(kFair);
  carry_out(scene, set_event("stage", true));
  scene.run_until("09:30");
  EXPECT_EQ(scene.count_doing("watch"), 6);
  scene.run_until("10:10");
  ASSERT_EQ(scene.activity(1), "dance");
  carry_out(scene, set_event("stage", false));
  scene.run_until("10:30");
  EXPECT_EQ(scene.town.counters().open_events, 0);
  EXPECT_EQ(scene.count_doing("idle"), 8);
}

}  // namespace
}  // namespace townsfolk::sim::orders
