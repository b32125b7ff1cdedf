#include "tools/bot/verify.h"

#include <gmock/gmock.h>

#include "tests/server/stream/rig.h"

namespace townsfolk::bot {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Plants a fault between the simulation and the stream, and sees what the check makes of it.
class Verify : public ::testing::Test {
 protected:
  Verify() {
    for (proto::NpcId id = 0; id < 10; ++id) rig.add(id, {90.0F + id, 0, 100}, {0, 0, 1});
    rig.run();
    guest.check_sample = [this](const client::Sample& sample) {
      verify(guest.replica(), sample, proto::kViewMarginM, verdict);
    };
  }

  std::vector<std::string> mismatches() {
    rig.run();
    guest.client.request_sample();
    rig.run(4);
    EXPECT_EQ(verdict.samples, 1);
    EXPECT_EQ(verdict.mismatches, verdict.examples.size());
    return verdict.examples;
  }

  test::Rig rig;
  test::Guest& guest = rig.join(100, 100);
  Verdict verdict;
};

TEST_F(Verify, PassesATrueReplicaAndCountsItsSampleInNoBytes) {
  EXPECT_THAT(mismatches(), ElementsAre());
  EXPECT_EQ(verdict.compared, 10);
  EXPECT_EQ(guest.client.bytes_received(), rig.stream().counters().bytes_sent);
}

TEST_F(Verify, AViewThatNeverStopsRushingGetsItsWholeSample) {
  for (proto::NpcId id = 10; id < 60; ++id) rig.add(id, {10.0F * id, 0, 110});
  rig.truth_delay_ticks = 3;
  rig.run();
  guest.client.request_sample();
  for (int tick = 0; tick < 20; ++tick) {
    guest.client.move({{100 + 15.0F * tick, 0, 100}, {300, 0, 0}}, 50);
    rig.run(1);
  }
  EXPECT_EQ(verdict.samples, 1);
  EXPECT_GT(verdict.compared, 5);
  EXPECT_THAT(verdict.examples, ElementsAre());
}

TEST_F(Verify, CatchesALostAppearance) {
  rig.add(20, {149, 0, 100});
  rig.next.appeared.clear();
  EXPECT_THAT(mismatches(), ElementsAre(HasSubstr("NPC 20 is in view but not in the replica")));
}

TEST_F(Verify, CatchesAGhost) {
  rig.npcs.erase(3);
  EXPECT_THAT(mismatches(), ElementsAre(HasSubstr("NPC 3 is in the replica but not in view")));
}

TEST_F(Verify, CatchesAWrongActivityAndAWrongAnimation) {
  rig.npcs[1].doing.activity = 2;
  rig.npcs[2].doing.animation = 2;
  EXPECT_THAT(mismatches(),
              ::testing::UnorderedElementsAre(HasSubstr("1 has the wrong activity"),
                                              HasSubstr("2 has the wrong animation")));
}

TEST_F(Verify, CatchesALostAnchor) {
  rig.teleport(4, rig.npcs[4].position + glm::vec3(0.3F, 0, 0));
  rig.next.anchors.clear();
  EXPECT_THAT(mismatches(), ElementsAre(HasSubstr("NPC 4 is 0.30 m from")));
}

TEST_F(Verify, AllowsOneSecondsWaitUnderTheBudgetAndNoMore) {
  for (proto::NpcId id = 10; id < 12'000; ++id) rig.add(id, {100, 0, 100});
  EXPECT_THAT(mismatches(), ElementsAre());
  rig.run(20);
  guest.client.request_sample();
  rig.run(4);
  EXPECT_GT(verdict.mismatches, 1000);
}

}  // namespace
}  // namespace townsfolk::bot
