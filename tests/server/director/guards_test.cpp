#include <gmock/gmock.h>

#include "server/stream/limits.h"
#include "tests/server/director/office.h"

namespace townsfolk::test {
namespace {

FillRequest performing_as(proto::AvatarId avatar) {
  return [avatar](v1::Request& request) {
    request.mutable_order()->mutable_perform()->set_avatar_id(avatar);
  };
}

FillRequest renewing(const char* token) {
  return [token](v1::Request& request) { request.mutable_renew()->set_token(token); };
}

TEST(Guards, ARefusedTokenIsToldWhichWay) {
  Office office;
  EXPECT_EQ(office.connect("forged").closing.reason(), v1::CLOSE_REASON_BAD_TOKEN);
  EXPECT_EQ(office.connect("expired").closing.reason(), v1::CLOSE_REASON_TOKEN_EXPIRED);
  EXPECT_EQ(office.stream().client_count(), 0);
}

TEST(Guards, AClientMayAskForLessThanItsTokenButNotMore) {
  Office office;
  const auto as = [&](const char* token, v1::ClientRole role) -> const Peer& {
    return office.connect(token, [role](v1::Hello& hello) { hello.set_role(role); });
  };
  EXPECT_EQ(as("", v1::CLIENT_ROLE_UNSPECIFIED).welcome.role(), v1::CLIENT_ROLE_DIRECTOR);
  EXPECT_EQ(as("", v1::CLIENT_ROLE_PLAYER).welcome.role(), v1::CLIENT_ROLE_PLAYER);
  EXPECT_EQ(as("director", v1::CLIENT_ROLE_SPECTATOR).welcome.role(), v1::CLIENT_ROLE_SPECTATOR);
  EXPECT_EQ(as("player", v1::CLIENT_ROLE_SPECTATOR).welcome.role(), v1::CLIENT_ROLE_PLAYER);
  EXPECT_EQ(as("player", v1::CLIENT_ROLE_DIRECTOR).closing.reason(), v1::CLOSE_REASON_NOT_ALLOWED);
  EXPECT_EQ(as("spectator", v1::CLIENT_ROLE_PLAYER).closing.reason(), v1::CLOSE_REASON_NOT_ALLOWED);
}

TEST(Guards, ASpectatorIsUnseenWhateverItSays) {
  Office office;
  Peer& spectator = office.connect("spectator");
  office.move(spectator, 50, 50);
  EXPECT_TRUE(office.avatars.at(spectator.welcome.avatar_id()).spectator);
}

TEST(Guards, APlayerCannotWidenItsRange) {
  Office office;
  Peer& player = office.connect("player");
  EXPECT_EQ(player.welcome.view_range_max_m(), 30);
  office.move(player, 200, 50, 250);
  office.run();
  EXPECT_EQ(office.avatars.at(7).view_range_m, 30);
  EXPECT_EQ(player.own.npc_count(), 0);
  Peer& spectator = office.connect("spectator");
  office.move(spectator, 200, 50, 250);
  office.run();
  EXPECT_EQ(spectator.own.npc_count(), 25);
}

TEST(Guards, APlayerCannotMoveOrActAsAnother) {
  Office office;
  office.ask(office.connect("director"), placing({8}, 50));
  Peer& player = office.connect("player");
  office.given.clear();
  const auto greet_as_8 = [](v1::Request& request) {
    request.mutable_order()->mutable_interact()->set_avatar_id(8);
  };
  for (const FillRequest& fill :
       {placing({8}, 60), removing({8}), viewing({8}), performing_as(8), FillRequest(greet_as_8)}) {
    EXPECT_EQ(verdict_of(office.ask(player, fill)), "NOT_ALLOWED");
  }
  EXPECT_THAT(office.given, ::testing::IsEmpty());
  office.ask(player, performing_as(0));
  EXPECT_EQ(std::get<proto::Order>(office.given.at(0)).message->perform().avatar_id(), 7);
}

TEST(Guards, APlayersAvatarFollowsItNoFasterThanTheLimitEvenUnseen) {
  for (const bool unseen : {false, true}) {
    Office office;
    Peer& player = office.connect("player", [&](v1::Hello& hello) { hello.set_spectator(unseen); });
    const float most_m_s = player.welcome.speed_max_m_s();
    office.move(player, 0, 50);
    office.run(1);
    for (int tick = 0; tick < 40; ++tick) {
      office.move(player, 100, 50);
      office.run(1);
    }
    // A second's worth was saved up.
    EXPECT_NEAR(office.avatars.at(7).position.x, 3 * most_m_s, 1);
    office.run(100);
    EXPECT_EQ(office.avatars.at(7).position.x, 100);
  }
}

TEST(Guards, AnHonestRunnerWhoseReportsComeInBunchesIsNotHeldBack) {
  Office office;
  Peer& player = office.connect("player");
  for (int bunch = 0; bunch < 10; ++bunch) {
    const float x = 7.0F * static_cast<float>(bunch);
    office.move(player, x, 50);
    office.run(bunch % 2 == 0 ? 2 : 18);
    EXPECT_EQ(office.avatars.at(7).position.x, x);
  }
}

TEST(Guards, TheNewerOfTwoConnectionsHasTheAvatarAndIsNoQuickerThanRunning) {
  Office office;
  Peer& older = office.connect("player");
  office.move(older, 50, 50);
  office.run();
  Peer& newer = office.connect("player");
  office.move(newer, 350, 50);
  office.run(16);
  EXPECT_EQ(older.closing.reason(), v1::CLOSE_REASON_REPLACED);
  EXPECT_EQ(office.avatars.size(), 1);
  EXPECT_NEAR(office.avatars.at(7).position.x, 50 + newer.welcome.speed_max_m_s(), 1);

  office.hang_up(newer);
  office.run(stream::kLastPositionTicks + 4);
  office.move(office.connect("player"), 390, 50);
  EXPECT_EQ(office.avatars.at(7).position.x, 390);
}

TEST(Guards, ATokenRunsOutUnlessItIsRenewedWithItsLike) {
  Office office;
  office.grants["brief"] = {proto::Role::kPlayer, 7, 30, "p", 2};
  office.grants["other"] = {proto::Role::kPlayer, 8, 30, "p", 3600};
  office.grants["narrow"] = {proto::Role::kPlayer, 7, 10, "p", 3600};
  Peer& lapsing = office.connect("brief");
  EXPECT_EQ(lapsing.welcome.expires_in_s(), 2);
  for (const char* token : {"forged", "expired", "other", "narrow", "director"}) {
    EXPECT_EQ(verdict_of(office.ask(lapsing, renewing(token))), "NOT_ALLOWED") << token;
  }
  office.run(39);
  EXPECT_TRUE(lapsing.id);
  office.run(1);
  EXPECT_EQ(lapsing.closing.reason(), v1::CLOSE_REASON_TOKEN_EXPIRED);

  Peer& renewer = office.connect("brief");
  EXPECT_EQ(verdict_of(office.ask(renewer, renewing("player"))), "done");
  office.run(60);
  EXPECT_TRUE(renewer.id);
}

TEST(Guards, EachRoleHasItsRateAndSize) {
  Office office;
  v1::ClientMessage ping;
  ping.mutable_ping();
  const auto pings_until_closed = [&](const char* token) {
    Peer& peer = office.connect(token);
    int pings = 0;
    for (; peer.id && pings < 200'000; ++pings) office.say(peer, ping);
    EXPECT_EQ(peer.closing.reason(), v1::CLOSE_REASON_TOO_MANY_MESSAGES);
    return pings;
  };
  EXPECT_EQ(pings_until_closed("player"), 1'001);
  EXPECT_EQ(pings_until_closed("director"), 100'001);

  const auto close_after = [&](const char* token, std::size_t bytes) {
    Peer& peer = office.connect(token);
    office.send(peer,
                [&](v1::Request& one) { one.mutable_renew()->set_token(std::string(bytes, 'x')); });
    return peer.closing.reason();
  };
  EXPECT_EQ(close_after("player", 4'100), v1::CLOSE_REASON_OVERSIZED);
  EXPECT_EQ(close_after("director", 63'900), v1::CLOSE_REASON_UNSPECIFIED);
  EXPECT_EQ(close_after("director", 64'000), v1::CLOSE_REASON_OVERSIZED);
}

TEST(Guards, APlayersDeedsReachTheTownAtABoundedRate) {
  Office office;
  Peer& player = office.connect("player");
  for (int tick = 0; tick < 40; ++tick) {
    for (int deed = 0; deed < 5; ++deed) office.send(player, performing_as(0));
    office.run(1);
  }
  EXPECT_EQ(player.answers.size(), 200);
  EXPECT_NEAR(office.given.size(), stream::kPlayerOrderBurst + 2 * stream::kPlayerOrdersPerSecond,
              1);
}

}  // namespace
}  // namespace townsfolk::test
