// A player learns nothing of who is beyond its range.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/server/director/office.h"

namespace townsfolk::test {
namespace {

// NPCs 0 to 3. The player, whose range is 30 m, stands by the clerk.
constexpr std::string_view kWorldBeyondRange = R"(
format: 1
map: {size: [600, 600]}
players: {reach: 100}
places:
  - {name: desk, at: [51, 50]}
  - {name: far, at: [550, 550]}
  - {name: cellar, at: [500, 550], indoors: true}
  - {name: corner, at: [110, 50]}
people:
  - {role: clerk, schedule: [{at: "00:00", go: desk, do: idle}]}
  - {role: boss, schedule: [{at: "00:00", go: far, do: idle}]}
  - {role: hermit, schedule: [{at: "00:00", go: cellar, do: sleep}]}
  - {role: lookout, schedule: [{at: "00:00", go: corner, do: idle}]}
)";

class PlayersRange : public ::testing::Test {
 protected:
  v1::Density density_for(Peer& peer) {
    return office.ask(peer, [](v1::Request& one) { one.mutable_density(); }).density();
  }
  unsigned count_for(Peer& peer) {
    const v1::Density grid = density_for(peer);
    EXPECT_EQ(grid.counts_size(), 150 * 150);
    return std::accumulate(grid.counts().begin(), grid.counts().end(), 0U);
  }
  // The verdict, and the words of a refusal.
  std::string greet(Peer& peer, proto::NpcId npc) {
    const v1::Answer answer = office.ask(peer, [npc](v1::Request& one) {
      one.mutable_order()->mutable_interact()->set_npc_id(npc);
      one.mutable_order()->mutable_interact()->set_kind(v1::INTERACTION_KIND_GREET);
    });
    return verdict_of(answer) + answer.refusal().detail();
  }

  Office office{kWorldBeyondRange};
  Peer& player = office.connect("player");
};

TEST_F(PlayersRange, DensityCountsOnlyWhoIsInView) {
  EXPECT_EQ(count_for(office.connect("spectator")), 3);
  EXPECT_EQ(count_for(office.connect("director")), 3);
  EXPECT_EQ(count_for(player), 0);
  office.move(player, 50, 50, 250);
  office.run();
  EXPECT_EQ(count_for(player), 1);
  const v1::Density grid = density_for(player);
  EXPECT_EQ(grid.counts(static_cast<int>((50 - grid.low_z()) / grid.cell_m()) * grid.columns() +
                        static_cast<int>((51 - grid.low_x()) / grid.cell_m())),
            1);

  Peer& unseen = office.connect("player", [](v1::Hello& hello) { hello.set_spectator(true); });
  office.move(unseen, 50, 50, 250);
  office.run();
  EXPECT_EQ(count_for(unseen), 1);
}

TEST_F(PlayersRange, TheFarTheIndoorAndTheMissingAreRefusedAlike) {
  const std::string before_moving = greet(player, 0);
  EXPECT_THAT(before_moving, ::testing::StartsWith("NOT_NOW"));
  // No tick comes between the move and the greeting.
  office.move(player, 50, 50);
  EXPECT_EQ(greet(player, 0), "done");
  for (const proto::NpcId npc : {1, 2, 3, 999}) EXPECT_EQ(greet(player, npc), before_moving) << npc;
}

TEST_F(PlayersRange, ItFollowsAnAvatarThatADirectorMoves) {
  Peer& director = office.connect("director");
  office.move(player, 50, 50);
  office.ask(director, placing({7}, 110));
  office.run();
  EXPECT_EQ(greet(player, 3), "done");
  EXPECT_EQ(greet(player, 0), greet(player, 999));
}

}  // namespace
}  // namespace townsfolk::test
