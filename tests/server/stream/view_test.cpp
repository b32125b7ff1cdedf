#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "tests/server/stream/rig.h"

namespace townsfolk::test {
namespace {

using proto::LeaveReason;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

TEST(StreamView, TheHandshakeDescribesTheWorld) {
  Rig rig;
  const client::Welcome& welcome = *rig.join(1, 1).client.welcome();
  EXPECT_EQ(welcome.world_name, "小镇");
  EXPECT_EQ(welcome.world_hash, 0xfeed);
  EXPECT_EQ(welcome.epoch, 77);
  EXPECT_EQ(welcome.ticks_per_second, 20);
  EXPECT_THAT(welcome.activities, ElementsAre("", "stroll", "dance"));
  EXPECT_NE(rig.join(1, 1).client.welcome()->avatar, welcome.avatar);
}

TEST(StreamView, ALateClientGetsACompleteRecordOfTheLatestState) {
  Rig rig;
  rig.add(5, {10, 2, 10}, {1, 0, 0});
  rig.next.names.push_back({5, "梅"});
  rig.run(400);
  rig.set_doing(5, 2, 2);
  rig.run(200);

  const Guest& guest = rig.join(60, 10);
  ASSERT_EQ(guest.entered.size(), 1);
  const client::Body& body = guest.entered[0];
  EXPECT_EQ(body.id, 5);
  EXPECT_EQ(body.name, "梅");
  EXPECT_EQ(body.role, 1);
  EXPECT_EQ(body.appearance_seed, 35);
  EXPECT_EQ(body.doing, (proto::Doing{2, 2, 401}));
  EXPECT_LT(glm::distance(body.track.position(rig.tick()), rig.npcs[5].position), 0.11F);
  EXPECT_THAT(guest.changed_doing, IsEmpty());
}

TEST(StreamView, WalkingAwayAndBackGivesAFreshRecordUnderTheSameId) {
  Rig rig;
  rig.add(3, {10, 0, 10});
  Guest& guest = rig.join(10, 10);
  guest.stand(900, 900);
  rig.run(20);
  rig.set_doing(3, 2, 0);
  rig.run();
  EXPECT_THAT(guest.left, ElementsAre(Pair(3, LeaveReason::kOutOfView)));
  guest.stand(10, 10);
  rig.run();
  ASSERT_EQ(guest.entered.size(), 2);
  EXPECT_EQ(guest.entered[1].id, 3);
  EXPECT_EQ(guest.entered[1].doing.activity, 2);
}

TEST(StreamView, TwoClientsGetNothingOfEachOthersViews) {
  Rig rig;
  rig.add(0, {10, 0, 10});
  rig.add(1, {200, 0, 10});
  const Guest& west = rig.join(10, 10);
  const Guest& east = rig.join(200, 10);
  rig.set_doing(1, 2, 2);
  rig.next.npc_events.push_back({proto::NpcEvent::Kind::kLine, 1, 0, "Fish!"});
  rig.run();
  EXPECT_EQ(west.entered.size(), 1);
  EXPECT_TRUE(west.sees(0));
  EXPECT_THAT(west.changed_doing, IsEmpty());
  EXPECT_THAT(west.npc_events, IsEmpty());
  EXPECT_EQ(east.entered.size(), 1);
  EXPECT_THAT(east.changed_doing, ElementsAre(1));
  ASSERT_EQ(east.npc_events.size(), 1);
  EXPECT_EQ(east.npc_events[0].text, "Fish!");
  EXPECT_EQ(east.npc_events[0].kind, proto::NpcEvent::Kind::kLine);
}

TEST(StreamView, ALeaveHasAReasonAndATeleportIsFlagged) {
  Rig rig;
  for (proto::NpcId id = 0; id < 3; ++id) rig.add(id, {10, 0, 10});
  const Guest& guest = rig.join(10, 10);
  rig.remove(0, proto::Disappearance::Reason::kWentIndoors);
  rig.remove(1, proto::Disappearance::Reason::kRemoved);
  rig.teleport(2, {30, 0, 30});
  rig.run();
  EXPECT_THAT(guest.left,
              ElementsAre(Pair(0, LeaveReason::kWentIndoors), Pair(1, LeaveReason::kRemoved)));
  EXPECT_TRUE(guest.replica().find_npc(2)->track.latest_teleported());
}

TEST(StreamView, AnNpcLeavesAMetreFurtherOutThanItEnters) {
  Rig rig;
  rig.add(0, {150.5F, 0, 100});
  const Guest& guest = rig.join(100, 100);
  for (const auto& [x, seen] :
       {std::pair{150.5F, false}, {150, true}, {150.9F, true}, {151.1F, false}}) {
    rig.teleport(0, {x, 0, 100});
    rig.run();
    EXPECT_EQ(guest.sees(0), seen) << x;
  }
}

TEST(StreamView, WalkersAndRidersFromAfarEnterOnTimeWithNoNewAnchor) {
  for (const float speed : {1.0F, 3.0F, 40.0F}) {
    Rig rig;
    rig.add(9000, {20, 0, 500}, {speed, 0, 0});
    const Guest& guest = rig.join(250, 500);
    while (rig.npcs[9000].position.x < 200) rig.run(1);
    EXPECT_FALSE(guest.sees(9000)) << speed;
    rig.run();
    EXPECT_TRUE(guest.sees(9000)) << speed;
  }
}

TEST(StreamView, NpcsFarFromEveryClientStayOutOfTheInterestLists) {
  Rig rig;
  for (proto::NpcId id = 0; id < 100; ++id) rig.add(id, {900, 0, 900});
  rig.add(100, {10, 0, 10});
  Guest& guest = rig.join(10, 10, {.spectator = true});
  EXPECT_EQ(rig.stream().tracked_count(), 1);
  rig.stream().disconnect(*guest.id);
  rig.run();
  EXPECT_EQ(rig.stream().tracked_count(), 0);
}

TEST(StreamView, AClientThatComesToAnOpenShowLearnsOfItAndOfItsEnd) {
  Rig rig;
  rig.next.place_events.push_back({0, true, 4, 2});
  Guest& guest = rig.join(500, 500);
  EXPECT_THAT(guest.replica().open_events(), IsEmpty());
  guest.stand(120, 100);
  rig.run();
  ASSERT_EQ(guest.replica().open_events().size(), 1);
  const client::OpenEvent& show = guest.replica().open_events().begin()->second;
  EXPECT_EQ(show.place.name, "舞台");
  EXPECT_EQ(show.place.slots, 12);
  EXPECT_EQ(show.performer, 4);
  EXPECT_EQ(show.opened_tick, 1);
  rig.next.place_events.push_back({0, false});
  rig.run();
  EXPECT_THAT(guest.events_left, ElementsAre(LeaveReason::kEventClosed));
}

TEST(StreamView, PlayersSeeEachOtherButNotThemselvesOrSpectators) {
  Rig rig;
  const Guest& first = rig.join(10, 10);
  const Guest& spectator = rig.join(12, 10, {.spectator = true});
  const Guest& second = rig.join(14, 10);
  EXPECT_EQ(spectator.entered.size(), 2);
  ASSERT_EQ(first.entered.size(), 1);
  EXPECT_EQ(first.entered[0].kind, client::Body::Kind::kAvatar);
  rig.stream().disconnect(*second.id);
  rig.run();
  EXPECT_THAT(first.left,
              ElementsAre(Pair(second.client.welcome()->avatar, LeaveReason::kRemoved)));
}

TEST(StreamView, AWorldMayHidePlayersFromEachOther) {
  proto::WorldInfo world = toy_world();
  world.avatars_see_each_other = false;
  Rig rig(world);
  rig.join(10, 10);
  EXPECT_THAT(rig.join(12, 10).entered, IsEmpty());
}

TEST(StreamView, AnAvatarThatStopsReportingDoesNotWalkOn) {
  Rig rig;
  const Guest& watcher = rig.join(10, 10);
  rig.connect().client.move({{20, 0, 10}, {1.4F, 0, 0}}, 50);
  rig.run(100);
  watcher.replica().for_each_body([&](const client::Body& body) {
    EXPECT_EQ(body.track.position(rig.tick()), glm::vec3(20, 0, 10));
  });
  EXPECT_EQ(watcher.entered.size(), 1);
}

TEST(StreamView, SettingTheClockReachesClientsAtOnce) {
  Rig rig;
  const Guest& guest = rig.join(10, 10);
  rig.next.time = {3, 86'399};
  rig.next.commands.emplace_back(proto::SetClock{rig.next.time});
  rig.run();
  const double tick = static_cast<double>(guest.client.last_frame()->tick);
  EXPECT_EQ(guest.client.game_time(tick).day, 3);
  EXPECT_EQ(guest.client.game_time(tick + 20).day, 4);
  EXPECT_NEAR(guest.client.game_time(tick + 20).second, 29, 1e-6);
}

TEST(StreamView, PagesGiveEveryPlaceOnceWhateverTheirNames) {
  proto::WorldInfo world = toy_world();
  std::string long_name;
  for (int count = 0; count < 500; ++count) long_name += "梅";
  world.places.resize(200, {long_name});
  Rig rig(world);
  Guest& guest = rig.connect();
  for (proto::PlaceId next = 0; next < 200;) {
    guest.pages.clear();
    guest.client.request_places(next, 5000);
    rig.run(20);
    ASSERT_EQ(guest.pages.size(), 1);
    ASSERT_FALSE(guest.pages[0].empty());
    for (const client::Place& place : guest.pages[0]) EXPECT_EQ(place.id, next++);
    EXPECT_EQ(guest.pages[0].back().name, long_name.substr(0, 1023));
  }
  guest.client.request_places(~0U, ~0U);
  rig.run(20);
  EXPECT_THAT(guest.pages.back(), IsEmpty());
}

TEST(StreamView, AWorldWhoseNamesOverflowTheHandshakeIsRefused) {
  proto::WorldInfo world = toy_world();
  world.roles.resize(1000, std::string(100, 'r'));
  EXPECT_THAT(std::string(stream::Stream::create(world, {}).status().message()),
              ::testing::HasSubstr("fewer or shorter names"));
}

}  // namespace
}  // namespace townsfolk::test
