// Creatures, spawned NPCs and feelings in frames.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "tests/server/stream/rig.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::test {
namespace {

using proto::kFirstSpawnedId;

// Runs a few ticks, and gives all their frames as one.
v1::Frame frames_to_come(Rig& rig, Guest& guest) {
  guest.reads = false;
  rig.run();
  guest.reads = true;
  proto::Deframer deframer(proto::kServerMessageBytesMax);
  deframer.feed(guest.unread);
  v1::Frame all;
  while (const auto next = deframer.next()) {
    v1::ServerMessage message;
    message.ParseFromString(std::string(next->payload));
    all.MergeFrom(message.frame());
  }
  rig.run(1);
  return all;
}

TEST(StreamPassing, ABirthIsToldOnlyToThoseWhoSawIt) {
  Rig rig;
  Guest& witness = rig.join(10, 10);
  rig.add(4'000'000'000, {10, -3, 10});
  rig.next.appeared.back().reason = proto::Appearance::Reason::kBorn;
  rig.next.appeared.back().length_mm = 300;
  const v1::NpcEnter born = frames_to_come(rig, witness).npcs().at(0);
  EXPECT_EQ(born.npc_id(), 4'000'000'000);
  EXPECT_EQ(born.reason(), v1::ENTER_REASON_BORN);
  EXPECT_EQ(born.length_mm(), 300);

  Guest& latecomer = rig.join(900, 900);
  latecomer.stand(10, 10);
  EXPECT_EQ(frames_to_come(rig, latecomer).npcs().at(0).reason(), v1::ENTER_REASON_UNSPECIFIED);
}

TEST(StreamPassing, EachEndHasItsReason) {
  using enum proto::Disappearance::Reason;
  Rig rig;
  Guest& guest = rig.join(10, 10);
  proto::NpcId id = kFirstSpawnedId;
  for (const auto& [end, told] : {std::pair{kRemoved, v1::LEAVE_REASON_REMOVED},
                                  {kOldAge, v1::LEAVE_REASON_OLD_AGE},
                                  {kStarved, v1::LEAVE_REASON_STARVED},
                                  {kEaten, v1::LEAVE_REASON_EATEN},
                                  {kEmigrated, v1::LEAVE_REASON_EMIGRATED}}) {
    rig.add(++id, {10, 0, 10});
    rig.run();
    rig.set_doing(id, 2, 2);
    rig.remove(id, end);
    EXPECT_EQ(frames_to_come(rig, guest).leaves().reasons().at(0), told);
  }
}

TEST(StreamPassing, ADiverAndASinkerAreFollowedInThreeDimensions) {
  Rig rig;
  rig.add(kFirstSpawnedId + 5, {150, 0, 10}, {-2, -0.5F, 0});
  rig.add(kFirstSpawnedId + 9, {10, 0, 10}, {0, -0.5F, 0});
  const Guest& guest = rig.join(10, 10);
  rig.run(1100);
  for (const auto& [id, npc] : rig.npcs) {
    ASSERT_TRUE(guest.sees(id));
    const glm::vec3 drawn = guest.replica().find_npc(id)->track.position(rig.tick());
    EXPECT_LT(glm::distance(drawn, npc.position), 0.2F);
  }
}

TEST(SlowStreamPassing, AMillionBirthsLeaveMemoryFlat) {
  constexpr proto::NpcId kLiving = 2'000;
  Rig rig;
  const Guest& guest = rig.join(10, 10);
  for (proto::NpcId born = 0; born < 1'000'000; ++born) {
    const proto::NpcId id = kFirstSpawnedId + born;
    const proto::Anchor anchor{{born % 1000 * 100, 0, born % 7 * 10'000}};
    rig.next.appeared.push_back({id, 0, 0, anchor});
    if (born >= kLiving) rig.next.disappeared.push_back({id - kLiving});
    if (born % 1000 == 999) rig.run(1);
  }
  rig.run(20);
  EXPECT_EQ(rig.stream().npc_capacity(), kLiving);
  EXPECT_LT(rig.stream().tracked_count(), kLiving / 10);
  EXPECT_NEAR(guest.replica().npc_count(), 2 * 61 / 7.0, 2);
}

TEST(StreamFeelings, OnlyThoseWhoHaveOneTakeARowAndAChangeTakesNoOther) {
  proto::WorldInfo world = toy_world();
  world.emotions = {"", "joy", "fear"};
  world.expressions = {"", "smile", "frown", "gasp"};
  Rig rig(world);
  Guest& guest = rig.join(10, 10);
  rig.add(1, {10, 0, 10});
  EXPECT_FALSE(frames_to_come(rig, guest).has_feelings());

  proto::Doing doing = rig.npcs[1].doing;
  doing.feeling = {2, 200, 3};
  rig.next.doings.push_back({1, doing});
  const v1::Frame changed = frames_to_come(rig, guest);
  EXPECT_FALSE(changed.has_doings());
  EXPECT_THAT(changed.feelings().emotions(), ::testing::ElementsAre(2));
  EXPECT_THAT(changed.feelings().intensities(), ::testing::ElementsAre(200));
  EXPECT_THAT(changed.feelings().expressions(), ::testing::ElementsAre(3));

  Guest& latecomer = rig.join(900, 900);
  latecomer.stand(10, 10);
  EXPECT_THAT(frames_to_come(rig, latecomer).feelings().emotions(), ::testing::ElementsAre(2));
}

TEST(StreamPerformers, AnEventNamesItsNpcOrItsAvatar) {
  Rig rig;
  Guest& guest = rig.join(100, 100);
  rig.next.place_events.push_back({0, true, 0, 2});
  EXPECT_TRUE(frames_to_come(rig, guest).place_events().at(0).has_performer_npc_id());
  rig.next.place_events.push_back({0, true, proto::kNoNpc, 2, 9});
  const v1::PlaceEventEnter by_player = frames_to_come(rig, guest).place_events().at(0);
  EXPECT_FALSE(by_player.has_performer_npc_id());
  EXPECT_EQ(by_player.performer_avatar_id(), 9);
}

}  // namespace
}  // namespace townsfolk::test
