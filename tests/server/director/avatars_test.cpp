#include <gmock/gmock.h>

#include <limits>
#include <numeric>
#include <set>

#include "base/random.h"
#include "server/stream/limits.h"
#include "tests/server/director/office.h"

namespace townsfolk::test {
namespace {

std::vector<proto::AvatarId> first_avatar_ids(std::size_t count, proto::AvatarId first = 1) {
  std::vector<proto::AvatarId> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

class DirectorsAvatars : public ::testing::Test {
 protected:
  std::string command(const FillRequest& fill) { return verdict_of(office.ask(game, fill)); }

  Office office;
  Peer& game = office.connect("director", [](v1::Hello& hello) { hello.set_resume_key(5); });
};

TEST_F(DirectorsAvatars, EachViewShowsWhatIsRoundItsAvatarAndFollowsIt) {
  EXPECT_EQ(command(placing({1, 2}, 50)), "done");
  EXPECT_EQ(command(placing({3}, 350)), "done");
  EXPECT_EQ(command(viewing({1, 3})), "done");
  office.run();
  EXPECT_EQ(game.relayed.at(1).npc_count(), 20);
  EXPECT_EQ(game.relayed.at(1).client->welcome()->avatar, 1);
  EXPECT_EQ(game.relayed.at(1).where_is(2), glm::vec3(50, 0, 50));
  EXPECT_FALSE(game.relayed.at(1).where_is(1));
  EXPECT_EQ(game.relayed.at(3).npc_count(), 5);
  EXPECT_FALSE(game.relayed.contains(2));

  command(placing({3}, 60));
  command(removing({2}));
  office.run();
  EXPECT_EQ(game.relayed.at(3).npc_count(), 20);
  EXPECT_EQ(game.relayed.at(1).where_is(3), glm::vec3(60, 0, 50));
  EXPECT_FALSE(game.relayed.at(1).where_is(2));
}

TEST_F(DirectorsAvatars, AViewPausesResumesStartsAgainAndStops) {
  command(placing({1}, 50));
  command(viewing({1}));
  office.run();
  Screen& screen = game.relayed.at(1);
  const auto frames_in_two_seconds = [&] {
    screen.frames = 0;
    office.run(40);
    return screen.frames;
  };
  command(viewing({1}, v1::VIEW_ACTION_PAUSE));
  command(placing({1}, 350));
  EXPECT_EQ(frames_in_two_seconds(), 0);
  command(viewing({1}, v1::VIEW_ACTION_RESUME));
  office.run();
  EXPECT_EQ(screen.npc_count(), 5);
  EXPECT_EQ(screen.welcomes, 1);

  command(viewing({1}));
  office.run();
  EXPECT_EQ(screen.welcomes, 2);
  EXPECT_EQ(screen.npc_count(), 5);
  command(viewing({1}, v1::VIEW_ACTION_STOP));
  EXPECT_EQ(frames_in_two_seconds(), 0);

  command(viewing({1}));
  office.run();
  command(removing({1}));
  command(placing({1}, 50));
  EXPECT_EQ(frames_in_two_seconds(), 0) << "a view ends with its avatar";
  command(removing({1}));
  office.run();
  EXPECT_EQ(office.stream().tracked_count(), 0);
}

TEST_F(DirectorsAvatars, EachViewKeepsToItsOwnBudget) {
  command(placing(first_avatar_ids(600), 50));
  command(viewing({1}));
  command([](v1::Request& request) {
    viewing({2})(request);
    request.mutable_set_views()->set_bytes_per_second(2000);
  });
  office.run(20);
  EXPECT_EQ(game.relayed.at(1).client->last_frame()->waiting, 0);
  EXPECT_GT(game.relayed.at(2).client->last_frame()->waiting, 0);
  EXPECT_LT(game.relayed.at(2).bytes, 3500);
}

TEST_F(DirectorsAvatars, ManyViewsShareAFewWritesAndOneWindow) {
  const std::vector<proto::AvatarId> ids = first_avatar_ids(150);
  command(placing(ids, 50));
  command(viewing(ids));
  office.run(1);
  EXPECT_EQ(game.relayed.size(), stream::kViewStartsPerTickMax);
  game.writes = 0;
  office.run();
  EXPECT_EQ(game.relayed.size(), 150);
  EXPECT_LT(game.writes, 15);

  game.acks = false;
  for (std::size_t tick = 0; tick < stream::kTicksPerFrame * stream::kRelayWindowTicks + 5;
       ++tick) {
    command(placing({1}, 50 + static_cast<float>(tick % 4)));
    office.run(1);
  }
  command(placing({2}, 350));
  office.run();
  EXPECT_EQ(game.relayed.at(2).npc_count(), 20) << "the window is full";
  game.acks = true;
  office.run();
  EXPECT_EQ(game.relayed.at(2).npc_count(), 5);

  game.acks = false;
  office.run(stream::kAckTimeoutTicks + stream::kHeartbeatTicks + 2);
  EXPECT_EQ(game.closing.reason(), v1::CLOSE_REASON_TOO_SLOW);
}

using SlowDirectorsAvatars = DirectorsAvatars;

TEST_F(SlowDirectorsAvatars, ViewsEndUpTrueWhateverIsDoneInMidRound) {
  constexpr std::uint32_t kAvatars = 240;
  const std::vector<proto::AvatarId> ids = first_avatar_ids(kAvatars);
  command(placing(ids, 50));
  command(viewing(ids));
  std::set<proto::AvatarId> stopped;
  Random random(1, 0, 0);
  int interruptions = 0;
  office.between_pieces = [&] {
    ++interruptions;
    const proto::AvatarId id = 1 + random.below(kAvatars);
    if (random.below(2) == 0) {
      office.send(game, removing({id}));
      office.send(game, placing({id}, 50));
    } else {
      office.send(game, viewing({id}, v1::VIEW_ACTION_STOP));
    }
    stopped.insert(id);
    if (random.below(2) == 0) {
      office.send(game, viewing({id}));
      stopped.erase(id);
    }
    return random.below(3) != 0;
  };
  for (int tick = 0; tick < 40; ++tick) {
    office.send(game, placing(ids, 50 + static_cast<float>(tick % 3)));
    office.run(1);
  }
  office.between_pieces = nullptr;
  office.run(20);
  EXPECT_GT(interruptions, 20);
  EXPECT_EQ(office.stream().relayed_view_count(), kAvatars - stopped.size());
  for (const proto::AvatarId id : ids) {
    if (stopped.contains(id)) continue;
    EXPECT_EQ(game.relayed.at(id).npc_count(), 20) << id;
    EXPECT_EQ(game.relayed.at(id).where_is(id % kAvatars + 1), glm::vec3(50, 0, 50)) << id;
  }
}

TEST_F(DirectorsAvatars, ANumberThatIsNotFiniteInAnyColumnChangesNothing) {
  using Column = google::protobuf::RepeatedField<float>* (v1::PlaceAvatars::*)();
  using Rows = v1::PlaceAvatars;
  for (const Column column : std::vector<Column>{
           &Rows::mutable_x, &Rows::mutable_y, &Rows::mutable_z, &Rows::mutable_velocity_x,
           &Rows::mutable_velocity_y, &Rows::mutable_velocity_z, &Rows::mutable_headings_rad,
           &Rows::mutable_view_ranges_m}) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    for (const float value : {std::nanf(""), kInfinity, -kInfinity}) {
      const v1::Answer answer = office.ask(game, [&](v1::Request& request) {
        placing({1, 2}, 50)(request);
        auto& values = *(request.mutable_place_avatars()->*column)();
        values.Resize(2, 1);
        values[1] = value;
      });
      EXPECT_EQ(verdict_of(answer), "BAD_VALUE");
      EXPECT_THAT(answer.refusal().detail(), ::testing::StartsWith("avatar 2: "));
    }
  }
  EXPECT_THAT(office.given, ::testing::IsEmpty());
  EXPECT_EQ(office.stream().directed_avatar_count(), 0);
}

TEST_F(DirectorsAvatars, AStaleOrBadIdOrAnUnevenColumnChangesNothing) {
  command(placing({1, 2}, 50));
  command(removing({2}));
  office.given.clear();
  EXPECT_EQ(command(removing({1, 2})), "NOT_FOUND");
  EXPECT_EQ(command(viewing({1, 2})), "NOT_FOUND");
  EXPECT_EQ(command(viewing({1}, v1::VIEW_ACTION_PAUSE)), "NOT_FOUND");
  EXPECT_EQ(command(viewing({1}, v1::VIEW_ACTION_UNSPECIFIED)), "BAD_VALUE");
  EXPECT_EQ(command(removing({1, 1})), "BAD_VALUE");
  EXPECT_EQ(command(placing({3, 1, 3}, 60)), "BAD_VALUE");
  EXPECT_EQ(command(placing({1, 0}, 60)), "BAD_VALUE");
  EXPECT_EQ(command(placing({1, game.welcome.avatar_id()}, 60)), "BAD_VALUE");
  EXPECT_EQ(command(placing({1}, 9000)), "BAD_VALUE");
  EXPECT_EQ(command([](v1::Request& request) {
              placing({1, 3}, 60)(request);
              request.mutable_place_avatars()->add_y(1);
            }),
            "BAD_VALUE");
  office.run();
  EXPECT_THAT(office.given, ::testing::IsEmpty());
  EXPECT_EQ(office.stream().relayed_view_count(), 0);
}

TEST_F(DirectorsAvatars, TheStatedRowsFitAMessageAndTheStatedNumberAServer) {
  EXPECT_EQ(command([](v1::Request& request) {
              placing(first_avatar_ids(1500, proto::kAvatarIdChosenMax - 1499), 50)(request);
              v1::PlaceAvatars& rows = *request.mutable_place_avatars();
              for (auto* column : {rows.mutable_y(), rows.mutable_velocity_x(),
                                   rows.mutable_velocity_y(), rows.mutable_velocity_z(),
                                   rows.mutable_headings_rad(), rows.mutable_view_ranges_m()}) {
                column->Resize(1500, 1);
              }
            }),
            "done");
  for (proto::AvatarId first = 1; first < 18'500; first += 3'700) {
    EXPECT_EQ(command(placing(first_avatar_ids(3'700, first), 200)), "done");
  }
  EXPECT_EQ(command(placing({1, 99'999}, 50)), "NOT_NOW");
  EXPECT_EQ(command(placing({1}, 50)), "done");
}

TEST_F(DirectorsAvatars, TheyHaltAndThenGoWhenTheirDirectorDoesUnlessAnotherTakesThem) {
  command([](v1::Request& request) {
    placing({1, 2}, 50)(request);
    request.mutable_place_avatars()->mutable_velocity_x()->Resize(2, 1);
  });
  command(viewing({1}));
  office.run();
  office.hang_up(game);
  office.run(stream::kCoastTicks + 4);
  EXPECT_EQ(office.avatars.at(1).velocity_m_s, glm::vec3(0));
  office.ask(office.connect("director"), placing({2}, 60));
  office.run(stream::kOrphanTicks);
  EXPECT_THAT(office.avatars, ::testing::ElementsAre(::testing::Key(2)));
}

TEST_F(DirectorsAvatars, TheyStayForADirectorThatResumes) {
  command(placing({1}, 50));
  office.hang_up(game);
  office.run(stream::kOrphanTicks / 2);
  office.connect("director", [](v1::Hello& hello) { hello.set_resume_key(5); });
  office.run(stream::kOrphanTicks);
  EXPECT_TRUE(office.avatars.contains(1));
}

TEST_F(DirectorsAvatars, APlayerSeesFromOneButCannotMoveItUntilItIsGivenUp) {
  command(placing({7}, 50));
  Peer& player = office.connect("player");
  office.run();
  EXPECT_EQ(player.own.npc_count(), 20);
  office.move(player, 55, 50);
  office.run();
  EXPECT_EQ(office.avatars.at(7).position.x, 50);
  command(placing({7}, 50 + 45));
  office.run();
  EXPECT_EQ(player.own.npc_count(), 0) << "its token's range is 30 m, and the avatar's 50 m";

  office.hang_up(player);
  EXPECT_TRUE(office.avatars.contains(7));
  Peer& back = office.connect("player");
  command(removing({7}));
  office.move(back, 350, 50);
  office.run();
  EXPECT_EQ(back.own.npc_count(), 5);
}

TEST_F(DirectorsAvatars, AReloadKeepsTheDirectorItsAvatarsAndViewsAndThoseWhoAskToStay) {
  Peer& stayer = office.connect("player", [](v1::Hello& hello) { hello.set_stay_on_reload(true); });
  const Peer& leaver = office.connect("spectator");
  office.move(stayer, 50, 50);
  command(placing({1}, 55));
  command(viewing({1}));
  office.run();
  EXPECT_EQ(command([](v1::Request& request) { request.mutable_reload(); }), "done");
  office.run();
  EXPECT_EQ(leaver.closing.reason(), v1::CLOSE_REASON_WORLD_RELOADED);
  for (const Screen* screen : {&stayer.own, &game.relayed.at(1)}) {
    EXPECT_EQ(screen->welcomes, 2);
    EXPECT_EQ(screen->npc_count(), 20);
  }
  EXPECT_TRUE(stayer.own.where_is(1));
  EXPECT_TRUE(game.relayed.at(1).where_is(7));
}

}  // namespace
}  // namespace townsfolk::test
