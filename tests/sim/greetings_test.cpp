#include <gtest/gtest.h>

#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

// A merchant and a sleeper in one room, and a wall at x = 9 to 10.
class AtAStall : public testing::Test {
 protected:
  // Puts the avatar there for a few ticks, and counts who greeted it.
  int visit(glm::vec3 position, proto::AvatarId avatar = 1, bool spectator = false) {
    int greetings = 0;
    for (int i = 0; i < 3; ++i) {
      const proto::Changes& changes = scene.tick(
          {proto::PlaceAvatar{.avatar = avatar, .position = position, .spectator = spectator}});
      for (const proto::NpcEvent& event : changes.npc_events) {
        if (event.kind != proto::NpcEvent::Kind::kGreeting) continue;
        EXPECT_EQ(event.npc, 0U);
        EXPECT_EQ(event.avatar, avatar);
        ++greetings;
      }
    }
    return greetings;
  }

  std::string shown() const {
    return scene.town.world().templates.at(scene.town.truth()[0].activity - 1);
  }

  Scene scene{world_from(R"(
map: {file: wall.map}
greeting: {cooldown: 20s}
places: [{name: stall, at: [8, 1]}, {name: bed, at: [7, 2]}]
people:
  - {role: merchant, schedule: [{at: 0:00, go: stall, do: keep_stall, interruptible: false}]}
  - {role: sleeper, schedule: [{at: 0:00, go: bed, do: sleep}]})",
                         {{"wall.map",
                           "type octile\nheight 3\nwidth 12\nmap\n"
                           ".........@..\n.........@..\n.........@..\n"}})};
};

constexpr glm::vec3 kClose{6, 0, 1};
constexpr glm::vec3 kAway{1, 0, 1};

TEST_F(AtAStall, APlayerIsGreetedAndNotAgainAtOnce) {
  EXPECT_EQ(visit(kAway), 0);
  EXPECT_EQ(visit(kClose), 1);
  EXPECT_EQ(shown(), "greet");
  scene.run_ticks(100);
  EXPECT_EQ(shown(), "keep_stall");
  EXPECT_EQ(visit(kAway) + visit(kClose), 0);
  EXPECT_EQ(visit(kClose, 2), 1);
  scene.run_ticks(400);
  EXPECT_EQ(visit(kAway) + visit(kClose), 1);
}

TEST_F(AtAStall, NobodyGreetsThroughAWallOrGreetsASpectator) {
  EXPECT_EQ(visit({10.5, 0, 1}), 0);
  EXPECT_EQ(visit(kClose, 2, true), 0);
}

TEST_F(AtAStall, APlayerMayLeaveInMidGreeting) {
  EXPECT_EQ(visit(kClose), 1);
  scene.tick({proto::RemoveAvatar{1}});
  scene.run_ticks(100);
  EXPECT_EQ(shown(), "keep_stall");
}

}  // namespace
}  // namespace townsfolk::sim
