#include <glm/geometric.hpp>

#include "base/random.h"
#include "server/stream/limits.h"
#include "tests/server/stream/rig.h"
#include "tools/bot/verify.h"

namespace townsfolk::test {
namespace {

glm::vec3 somewhere(Random& random, float low, float high) {
  return {random.between(low, high), 0, random.between(low, high)};
}

TEST(StreamFlow, FiveThousandAtOnceArriveOverSeveralFramesNearestFirst) {
  Rig rig;
  const Guest& guest = rig.join(100, 100);
  const int frames_before = guest.frames;
  Random random(1, 0, 0);
  for (proto::NpcId id = 0; id < 5000; ++id) rig.add(id, somewhere(random, 51, 149));
  rig.run(40);
  ASSERT_EQ(guest.entered.size(), 5000);
  EXPECT_GT(guest.frames - frames_before, 3);
  EXPECT_TRUE(std::ranges::is_sorted(guest.entered, {}, [](const client::Body& body) {
    return std::round(glm::distance(body.track.position(0), glm::vec3(100, 0, 100)) + 0.0007F);
  }));
  EXPECT_EQ(guest.close_reason(), "open");
}

TEST(StreamFlow, NineHundredWhoAllTurnAndChangeTheirActivityFitInOneFrame) {
  Rig rig;
  const Guest& guest = rig.join(100, 100);
  Random random(1, 0, 0);
  for (proto::NpcId id = 0; id < 900; ++id) rig.add(id, somewhere(random, 60, 140), {1.4F, 0, 0});
  rig.run(40);
  const std::uint64_t deferred_before = rig.stream().counters().updates_deferred;
  for (auto& [id, npc] : rig.npcs) {
    npc.velocity = -npc.velocity;
    rig.set_doing(id, 1, 1);
  }
  rig.run();
  EXPECT_EQ(guest.changed_doing.size(), 900);
  EXPECT_EQ(rig.stream().counters().updates_deferred, deferred_before);
}

// The client library refuses a message over the limit, and the rig then fails the test.
TEST(StreamFlow, FramesKeepToTheLimitWithLongNamesManyLeavesAndMuchTalk) {
  Rig rig;
  Guest& guest = rig.join(100, 100, {.bytes_per_second = ~0U});
  for (proto::NpcId id = 0; id < 2500; ++id) {
    rig.add(id, {100, 0, 100});
    if (id < 300) rig.next.names.push_back({id, std::string(5000, 'n')});
  }
  rig.run(40);
  for (proto::NpcId id = 0; id < 2500; ++id) {
    rig.next.npc_events.push_back({proto::NpcEvent::Kind::kLine, id, 0, std::string(2000, 't')});
  }
  const proto::AvatarId avatar = guest.client.welcome()->avatar;
  rig.next.npc_events.push_back({proto::NpcEvent::Kind::kGreeting, 9, avatar});
  rig.run();
  EXPECT_EQ(guest.npc_events.at(0).avatar, avatar);
  EXPECT_EQ(guest.npc_events.size() + rig.stream().counters().events_dropped, 2501);

  // Everyone leaves and comes back while the client is not keeping up.
  for (proto::NpcId id = 0; id < 2500; ++id) rig.remove(id);
  for (proto::NpcId id = 0; id < 2500; ++id) rig.add(id, {100, 0, 100});
  rig.run(20);
  EXPECT_EQ(guest.left.size(), 2500);
  EXPECT_EQ(guest.replica().npc_count(), 2500);
}

TEST(StreamFlow, UnderATightBudgetTheNearGoMoreOftenAndTheFarAreNotStarved) {
  Rig rig;
  for (proto::NpcId id = 0; id < 200; ++id) rig.add(id, {100 + 0.24F * id, 0, 100});
  Guest& guest = rig.join(100, 100, {.bytes_per_second = 4000});
  rig.run(60);
  const std::uint64_t bytes_before = guest.client.bytes_received();
  for (int tick = 0; tick < 200; ++tick) {
    for (proto::NpcId id = 0; id < 200; ++id) rig.set_doing(id, 1, tick % 2);
    rig.run(1);
  }
  EXPECT_NEAR(guest.client.bytes_received() - bytes_before, 40'000, 4'000);
  const auto updates = [&](proto::NpcId id) { return std::ranges::count(guest.changed_doing, id); };
  EXPECT_GE(updates(199), 10);
  EXPECT_GT(updates(0), 3 * updates(199));
}

// A view finds changes by the lowest byte of their ticks, which repeats after 256 ticks.
TEST(StreamFlow, AnOldChangeOrEventIsNeverSentAgain) {
  Rig rig;
  rig.add(0, {100, 0, 100});
  const Guest& guest = rig.join(100, 100);
  rig.teleport(0, {101, 0, 100});
  rig.set_doing(0, 2, 2);
  rig.next.npc_events.push_back({proto::NpcEvent::Kind::kLine, 0, 0, "first"});
  rig.run(600);
  rig.next.npc_events.push_back({proto::NpcEvent::Kind::kLine, 0, 0, "second"});
  rig.run();
  EXPECT_EQ(rig.stream().counters().anchors_sent, 2);
  EXPECT_EQ(guest.changed_doing.size(), 1);
  ASSERT_EQ(guest.npc_events.size(), 2);
  EXPECT_EQ(guest.npc_events[1].text, "second");
}

TEST(StreamFlow, AllThatHappensBetweenTwoSlowFramesReachesTheRightBodyInOrder) {
  // One of these starts puts all the steps between the same two frames.
  for (int start = 0; start < stream::kTicksPerFrameMax; ++start) {
    Rig rig;
    rig.add(0, {100, 0, 100});
    const Guest& guest = rig.join(100, 100);
    rig.stream().set_ticks_per_frame(stream::kTicksPerFrameMax);
    rig.run(10 + start);
    rig.remove(0, proto::Disappearance::Reason::kRemoved);
    rig.run(1);
    // The stream gives this NPC the place in its tables that the first one had.
    rig.add(1, {110, 0, 100});
    rig.add(2, {120, 0, 100});
    rig.run(1);
    for (const proto::NpcId id : {2, 1, 2}) {
      rig.next.npc_events.push_back({proto::NpcEvent::Kind::kLine, id});
      rig.run(1);
    }
    rig.run(stream::kTicksPerFrameMax);
    EXPECT_EQ(guest.left, (decltype(guest.left){{0, proto::LeaveReason::kRemoved}}));
    EXPECT_EQ(guest.replica().npc_count(), 2);
    std::vector<proto::NpcId> speakers;
    speakers.reserve(guest.npc_events.size());
    for (const proto::NpcEvent& event : guest.npc_events) speakers.push_back(event.npc);
    EXPECT_EQ(speakers, (std::vector<proto::NpcId>{2, 1, 2}));
  }
}

TEST(StreamFlow, AQuietViewGetsOnlyAHeartbeat) {
  Rig rig;
  rig.add(0, {100, 0, 100}, {0.5F, 0, 0});
  const Guest& guest = rig.join(100, 100);
  rig.run(200);
  EXPECT_NEAR(guest.frames, 11, 1);
}

TEST(StreamFlow, AFullWindowStopsFramesAndThenOnlyTheDifferenceIsSent) {
  Rig rig;
  rig.add(0, {100, 0, 100});
  Guest& guest = rig.join(100, 100);
  guest.writes = false;
  for (int step = 0; step < 150; ++step) {
    rig.set_doing(0, 1, step % 2);
    if (step == 100) rig.add(1, {100, 0, 100});
    if (step == 120) rig.remove(1);
    rig.run(1);
  }
  EXPECT_LE(guest.frames, stream::kWindowFrames + 1);
  rig.set_doing(0, 2, 2);
  guest.changed_doing.clear();
  guest.writes = true;
  rig.run();
  EXPECT_EQ(guest.changed_doing.size(), 1);
  EXPECT_EQ(guest.replica().find_npc(0)->doing.activity, 2);
  EXPECT_EQ(guest.entered.size(), 1);
}

void stir_npcs(Rig& rig, Random& random) {
  for (proto::NpcId id = 0; id < 400; ++id) {
    const std::uint32_t draw = random.below(300);
    if (!rig.npcs.contains(id)) {
      if (draw < 30) rig.add(id, somewhere(random, 0, 300), somewhere(random, -2, 2));
    } else if (draw == 0) {
      rig.remove(id);
    } else if (draw == 1) {
      rig.teleport(id, somewhere(random, 0, 300));
    } else if (draw < 5) {
      rig.set_doing(id, random.below(3), random.below(3));
    } else if (draw < 15) {
      rig.npcs[id].velocity = somewhere(random, -4, 4) * static_cast<float>(draw % 2);
    }
  }
}

TEST(StreamFlow, AfterRandomStallsJumpsAndReconnectsEveryReplicaIsTrue) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Rig rig;
    Random random(seed, 0, 0);
    bot::Verdict verdict;
    const auto connect = [&] {
      Guest& guest = rig.connect();
      guest.check_sample = [&](const client::Sample& sample) {
        bot::verify(guest.replica(), sample, proto::kViewMarginM, verdict);
      };
      guest.stand(150, 150);
      return &guest;
    };
    std::vector<Guest*> guests = {connect(), connect(), connect(), connect()};
    for (int tick = 0; tick < 400; ++tick) {
      stir_npcs(rig, random);
      for (Guest*& guest : guests) {
        const std::uint32_t draw = random.below(200);
        if (draw < 10) guest->stand(random.between(0, 300), 150, random.between(5, 120));
        if (draw == 10) guest->reads = guest->writes = false;
        if (draw > 196) guest->reads = guest->writes = true;
        if (draw == 11 && guest->id) rig.stream().disconnect(*guest->id);
        if (!guest->id) guest = connect();
        if (tick % 5 == 0) guest->client.request_sample();
      }
      rig.run(1);
    }
    EXPECT_GT(verdict.compared, 5000);
    EXPECT_EQ(verdict.mismatches, 0) << verdict.examples.front();
    EXPECT_LE(verdict.position_error_max_m, 0.11F);
  }
}

}  // namespace
}  // namespace townsfolk::test
