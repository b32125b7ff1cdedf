// What clients see through gateways.
#include <absl/strings/ascii.h>

#include "tests/cluster_end_to_end/border_town.h"
#include "tests/support/files.h"

namespace townsfolk::bench {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

using SlowClusterGateway = BorderTown;

std::string run_token_command(const std::string& key_file, const Flags& flags) {
  Process process(joined({"token", "--key-file", key_file}, flags));
  EXPECT_EQ(process.wait(kClusterPatienceS).status, 0) << process.errors();
  return std::string(absl::StripAsciiWhitespace(process.output()));
}

Seat seat_with(const std::string& token) {
  return {.position = {80, 0, 40}, .range_m = 100, .options = {.token = token}};
}

// Nobody moves, so the gateway can learn of the NPCs only from full copies of the cells.
TEST_F(SlowClusterGateway, OneThatStartsLateShowsTheTownAsItNowIs) {
  cluster.start(2, 1);
  const Audience early({kOverBorderTown}, {port()});
  early.await_views();
  const std::uint32_t visitor = spawn_visitor();
  ASSERT_TRUE(eventually([&] { return !whereabouts(visitor).walking(); }));

  const RunningServer& gateway = cluster.add_gateway();
  Audience late({kOverBorderTown}, {gateway.game_port()});
  ASSERT_TRUE(late.verifies_clean_within(kClusterPatienceS));
  EXPECT_THAT(late.npcs_in_view(0), ElementsAre(Key(kWen), Key(kEve), Key(kGus), Key(visitor)));
  EXPECT_EQ(late.totals().mismatches, 0) << late.totals().examples;
  EXPECT_GT(metric_of(gateway, "townsfolk_gateway_copies_total"), 0);
  EXPECT_EQ(early.totals().vanishings, 0);
}

TEST_F(SlowClusterGateway, PlayersOnTwoSeeEachOtherAndAreGreetedOverTheBorderToo) {
  cluster.start(2, 2);
  Audience players(
      {{.position = {77.5, 0, 50}, .options = {}}, {.position = {81, 0, 50}, .options = {}}},
      cluster.gateway_ports());
  players.await_views();
  EXPECT_NE(players.sightings(0).avatar, players.sightings(1).avatar);
  for (const std::size_t seat : {0, 1}) {
    SCOPED_TRACE(seat);
    EXPECT_TRUE(eventually([&] { return !players.players_in_view(seat).empty(); }));
    EXPECT_THAT(players.players_in_view(seat),
                ElementsAre(Key(players.sightings(1 - seat).avatar)));
  }

  // Gus stands between the two players, on the first player's side of the border.
  players.move_to(0, {77.5, 0, 60});
  EXPECT_TRUE(eventually([&] { return players.sightings(0).greeted_by.contains(kGus); }));
  // Gus cannot greet anybody else until that greeting is over.
  std::this_thread::sleep_for(std::chrono::seconds(3));
  players.move_to(1, {81, 0, 60});
  EXPECT_TRUE(eventually([&] { return players.sightings(1).greeted_by.contains(kGus); }));
  EXPECT_TRUE(
      eventually([&] { return players.players_in_view(0)[players.sightings(1).avatar].z > 59; }));
}

TEST_F(SlowClusterGateway, APlayerWhoLeavesOneIsGoneFromTheOther) {
  cluster.start(2, 2);
  const Audience watcher({kOverBorderTown}, {port()});
  {
    const Audience player({{.position = {100, 0, 40}, .options = {}}},
                          {cluster.gateway_ports().at(1)});
    ASSERT_TRUE(eventually([&] { return watcher.players_in_view(0).size() == 1; }));
  }
  EXPECT_TRUE(eventually([&] { return watcher.players_in_view(0).empty(); }));
  EXPECT_EQ(watcher.totals().drops, 0);
}

TEST_F(SlowClusterGateway, ItChecksTokensAndWithoutTheServersKeyLetsNobodyIn) {
  const test::ScratchFolder folder;
  const std::string keys = folder.path() / "town.keys";
  const std::string other_keys = folder.path() / "other.keys";
  run_token_command(keys, {"--new-key"});
  run_token_command(other_keys, {"--new-key"});
  const std::string token = run_token_command(keys, {"--role", "player"});
  const std::string foreign_token = run_token_command(other_keys, {"--role", "player"});
  cluster.add_server({"--key-file", keys});
  const std::uint16_t keyed = cluster.add_gateway({"--key-file", keys}).game_port();
  const std::uint16_t keyless = cluster.add_gateway().game_port();

  const Audience admitted({seat_with(token)}, {keyed});
  EXPECT_TRUE(eventually([&] { return admitted.npcs_in_view(0).size() == kBorderTownPeople; }));
  EXPECT_EQ(admitted.sightings(0).role, client::ClientRole::kPlayer);

  const Audience refused({seat_with(""), seat_with(foreign_token), seat_with(""), seat_with(token)},
                         {keyed, keyed, keyless, keyless});
  for (std::size_t seat = 0; seat < refused.size(); ++seat) {
    SCOPED_TRACE(seat);
    ASSERT_TRUE(eventually([&] { return refused.sightings(seat).close_reason.has_value(); }));
    EXPECT_EQ(refused.sightings(seat).close_reason, proto::CloseReason::kBadToken);
    EXPECT_EQ(refused.sightings(seat).welcomes, 0);
  }
}

TEST_F(SlowClusterGateway, AClientsViewFollowsItsAvatarWhenTheDirectorIsAtAnother) {
  constexpr std::uint32_t kAvatar = 42;
  const test::ScratchFolder folder;
  const std::string keys = folder.path() / "town.keys";
  run_token_command(keys, {"--new-key"});
  cluster.add_server({});
  const std::uint16_t for_director = cluster.add_gateway().game_port();
  const std::uint16_t for_player = cluster.add_gateway({"--key-file", keys}).game_port();
  const std::string token =
      run_token_command(keys, {"--role", "player", "--avatar", std::to_string(kAvatar)});
  // The client says that it is near Wen. That counts only while no director moves its avatar.
  const Audience player({{.position = {20, 0, 20}, .range_m = 20, .options = {.token = token}}},
                        {for_player});
  ASSERT_TRUE(eventually([&] { return player.npcs_in_view(0).contains(kWen); }));

  Commander director(for_director);
  v1::Request request;
  v1::PlaceAvatars& place = *request.mutable_place_avatars();
  place.add_avatar_ids(kAvatar);
  place.add_x(141);
  place.add_z(20);
  place.add_view_ranges_m(20);
  EXPECT_TRUE(eventually([&] {
    EXPECT_TRUE(director.ask(request).has_done());
    return player.npcs_in_view(0).contains(kEve);
  }));
  for (int look = 0; look < 20; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_TRUE(director.ask(request).has_done());
    EXPECT_THAT(player.npcs_in_view(0), ElementsAre(Key(kEve)));
  }
  EXPECT_EQ(player.totals().drops, 0);
}

TEST_F(SlowClusterGateway, ASilentDistrictStandsStillAndIsNeitherSampledNorOrdered) {
  cluster.start(2, 1);
  Audience watcher({kOverBorderTown}, {port()});
  watcher.await_views();
  demand(port(), hold_request(kEve));
  v1::Request slow_walk = walk_request(kEve, 140, 78);
  slow_walk.mutable_order()->mutable_move_held_npc()->set_pace(0.5F);
  demand(port(), slow_walk);
  ASSERT_TRUE(eventually([&] { return watcher.npcs_in_view(0).at(kEve).z > 21; }));

  Cluster::end(cluster.holder(1), SIGKILL);
  const RunningServer& gateway = *cluster.gateways().at(0);
  ASSERT_TRUE(eventually([&] { return metric_of(gateway, "townsfolk_districts_silent") == 1; }));
  const auto await_frames = [&] {
    const std::uint64_t frames = watcher.sightings(0).frames;
    return eventually([&] { return watcher.sightings(0).frames >= frames + 2; });
  };
  ASSERT_TRUE(await_frames());
  const float stopped_at_m = watcher.npcs_in_view(0).at(kEve).z;
  const std::uint64_t samples = watcher.totals().samples;
  ASSERT_TRUE(await_frames());
  EXPECT_EQ(watcher.npcs_in_view(0).at(kEve).z, stopped_at_m);
  EXPECT_EQ(watcher.totals().samples, samples);
  EXPECT_EQ(ask(port(), hold_request(kEve)).refusal().reason(), v1::REFUSAL_REASON_NOT_NOW);

  cluster.add_server();
  EXPECT_TRUE(watcher.verifies_clean_within(kClusterPatienceS));
  EXPECT_EQ(watcher.totals().drops, 0);
}

}  // namespace
}  // namespace townsfolk::bench
