// The real program, with --state and --record.
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "tests/orders/orders.h"
#include "tests/support/files.h"
#include "tools/bench/kills/commander.h"
#include "tools/bench/kills/kills.h"
#include "tools/bench/kills/small_town.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::bench {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr double kServerPatienceS = 60;

class SlowServingState : public testing::Test {
 protected:
  std::vector<std::string> arguments(std::vector<std::string> more = {}) const {
    more.insert(more.end(), {world, "--state", state, "--threads", "1"});
    return more;
  }
  static std::string stop(RunningServer& server) {
    server.process().signal(SIGTERM);
    EXPECT_EQ(server.process().wait(kServerPatienceS).status, 0) << server.process().errors();
    return server.process().errors();
  }

  test::ScratchFolder folder;
  std::filesystem::path world = folder.write("world.yaml", kSmallTown);
  std::filesystem::path state = folder.path() / "state";
};

TEST_F(SlowServingState, NoAnsweredCommandIsLostOrDoubledByKills) {
  const KillTally tally = run_kills(world, state, 6, 1);
  EXPECT_GT(tally.answered, 20);
  EXPECT_GT(tally.retried, 0);
  EXPECT_EQ(tally.lost, 0);
  EXPECT_EQ(tally.doubled, 0);
  EXPECT_EQ(tally.wrong_answers, 0);
  EXPECT_EQ(tally.divergences, 0);
}

TEST_F(SlowServingState, ASaveMeetsAChangedWorldButNotABrokenOne) {
  std::set<std::uint32_t> visitors;
  {
    RunningServer first(arguments());
    Commander game(first.game_port());
    visitors.insert(game.ask(spawn_request(1, "visitor")).done().npcs(0).npc_id());
    stop(first);
  }
  const std::string saved = test::read_file(state / "town.sqlite");
  folder.write("world.yaml", "map: {size: nonsense}");
  EXPECT_THAT(
      [&] { RunningServer(arguments()).game_port(); },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("world.yaml:1:13: this is not")));
  EXPECT_TRUE(test::read_file(state / "town.sqlite") == saved);

  folder.write("world.yaml", absl::StrReplaceAll(std::string(kSmallTown),
                                                 {{"count: 29", "count: 25"}, {"dancer", "mime"}}));
  {
    RunningServer changed(arguments());
    EXPECT_EQ(Commander(changed.game_port()).ids_in_role("visitor"), visitors);
    EXPECT_THAT(stop(changed),
                AllOf(HasSubstr("kept: 27, added: 0, dropped: 4"),
                      HasSubstr("dropped 4 NPCs: neighbour"), HasSubstr("before-change.sqlite")));
  }
  folder.write("world.yaml", kSmallTown);
  {
    RunningServer undone(arguments());
    EXPECT_THAT(stop(undone), AllOf(HasSubstr("kept: 27, added: 0, dropped: 0"),
                                    HasSubstr("brought back 4 NPCs: neighbour")));
  }

  world = folder.write("moved/world.yaml", test::read_file(world));
  RunningServer moved(arguments());
  EXPECT_THAT(stop(moved), AllOf(HasSubstr("and 0 ticks of journal"), Not(HasSubstr("changed"))));
}

TEST_F(SlowServingState, TownValuesForcedWeatherAndOverridesOutliveAKill) {
  folder.write("world.yaml", R"(
map: {size: [20, 20]}
calendar: {occasions: {fair: {day: 9}}, weather: {chances: {clear: 1, snow: 0}}}
town: {alarm: false}
places: [{name: gate, at: [5, 5]}, {name: green, at: [15, 15]}]
overrides: [{name: rally, when: $town.alarm and snow and fair, go: gate, do: idle}]
people: [{role: guard, name: Bo, schedule: [{at: "00:00", go: green, do: idle}]}]
)");
  std::uint32_t requests = 0;
  const auto ask = [&](Commander& game, const auto& fill) {
    v1::Request request;
    request.set_request_id(++requests);
    fill(request);
    return game.ask(request);
  };
  const auto order = [&](Commander& game, const v1::Order& given) {
    return ask(game, [&](v1::Request& request) { *request.mutable_order() = given; }).done();
  };
  const auto explain = [&](Commander& game) {
    return ask(game, [](v1::Request& request) { request.mutable_explain()->set_npc("Bo"); })
        .explanation();
  };
  const auto comes_to_rally = [&](Commander& game, bool wanted) {
    return wait_until([&] { return absl::StrContains(explain(game).status(), "rally") == wanted; },
                      kServerPatienceS);
  };
  {
    RunningServer killed(arguments());
    Commander game(killed.game_port());
    ask(game, [](v1::Request& request) {
      request.mutable_set_clock()->set_day(9);
      request.mutable_set_clock()->set_time_of_day("09:00");
    });
    order(game, sim::orders::set_town("alarm", true));
    order(game, sim::orders::set_weather("snow"));
    ASSERT_TRUE(comes_to_rally(game, true));
    killed.process().signal(SIGKILL);
    killed.process().wait(kServerPatienceS);
  }
  RunningServer server(arguments());
  Commander game(server.game_port());
  EXPECT_TRUE(order(game, sim::orders::get_town("alarm")).values(0).flag());
  EXPECT_THAT(explain(game).calendar(), testing::ElementsAre("tuesday", "snow", "fair"));
  EXPECT_TRUE(comes_to_rally(game, true));
  order(game, sim::orders::set_weather(""));
  EXPECT_TRUE(comes_to_rally(game, false));
}

TEST_F(SlowServingState, AFullDiskFailsCommandsWhileTheTownGoesOn) {
  RunningServer server(arguments({"--save-every", "1s"}));
  const auto metric = [&](const char* name) { return server.metrics().at(name); };
  const auto limit_files = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  limit_files(8'000);
  ASSERT_TRUE(wait_until([&] { return metric(R"(townsfolk_saves_total{result="failed"})") > 0; },
                         kServerPatienceS));
  EXPECT_EQ(metric("townsfolk_state_writable"), 0);
  Commander game(server.game_port());
  const double ticks = metric("townsfolk_tick_duration_seconds_count");
  EXPECT_EQ(game.ask(spawn_request(1, "visitor")).refusal().reason(), v1::REFUSAL_REASON_NOT_NOW);
  EXPECT_EQ(metric("townsfolk_commands_not_kept_total"), 1);
  EXPECT_TRUE(game.ids_in_role("visitor").empty());
  EXPECT_TRUE(wait_until([&] { return metric("townsfolk_tick_duration_seconds_count") > ticks; },
                         kServerPatienceS));

  limit_files(RLIM_INFINITY);
  ASSERT_TRUE(
      wait_until([&] { return metric("townsfolk_state_writable") == 1; }, kServerPatienceS));
  EXPECT_TRUE(Commander(server.game_port()).ask(spawn_request(2, "visitor")).has_done());
}

TEST_F(SlowServingState, ReplayFollowsARestoredPausedAndKilledServer) {
  const std::string recording = folder.path() / "night";
  for (const int signal : {SIGTERM, SIGKILL}) {
    RunningServer server(arguments({"--record", recording}));
    Commander game(server.game_port());
    v1::Request request;
    request.mutable_status();
    EXPECT_EQ(game.ask(request).status().paused(), signal == SIGKILL);
    request.mutable_step()->set_ticks(30);
    EXPECT_TRUE(game.ask(request).has_done());
    EXPECT_TRUE(game.ask(spawn_request(0, "visitor")).has_done());
    request.mutable_reload();
    EXPECT_TRUE(game.ask(request).has_done());
    server.process().signal(signal);
    server.process().wait(kServerPatienceS);

    Process replay({"replay", recording, "--json"});
    EXPECT_EQ(replay.wait(kServerPatienceS).status, 0) << replay.errors();
    EXPECT_THAT(replay.output(),
                HasSubstr(signal == SIGKILL ? R"("diverged_at":null,"cut_short":true)"
                                            : R"("diverged_at":null,"cut_short":false)"));
    EXPECT_GT(json_numbers(replay).at("/ticks"), 30);
    EXPECT_EQ(json_numbers(replay).at("/first_tick") > 30, signal == SIGKILL);
  }
}

TEST_F(SlowServingState, EachPartOfARecordingReplaysAlone) {
  const std::string recording = folder.path() / "night";
  RunningServer server(arguments({"--record", recording, "--record-limit", "1"}));
  Commander game(server.game_port());
  v1::Request request;
  request.mutable_set_pace()->set_speed(60);
  EXPECT_TRUE(game.ask(request).has_done());
  ASSERT_TRUE(
      wait_until([&] { return std::filesystem::exists(recording + ".2"); }, kServerPatienceS));
  stop(server);
  std::map<std::string, double> before;
  for (const char* part : {".1", ".2"}) {
    Process replay({"replay", recording + part, "--json"});
    EXPECT_EQ(replay.wait(kServerPatienceS).status, 0) << replay.errors();
    EXPECT_THAT(replay.output(), HasSubstr(R"("diverged_at":null,"cut_short":false)"));
    const auto numbers = json_numbers(replay);
    EXPECT_EQ(numbers.at("/first_tick"), before.empty() ? 0 : before.at("/last_tick"));
    before = {numbers.begin(), numbers.end()};
  }
}

TEST(SlowKeptState, ARecordingOfTheFirstReleasePlaysToItsEndAfterADifference) {
  Process replay({"replay", "tests/store/golden/format-1.1-rich/recording", "--json"});
  EXPECT_EQ(replay.wait(kServerPatienceS).status, 1) << replay.errors();
  const auto numbers = json_numbers(replay);
  EXPECT_GT(numbers.at("/last_tick"), numbers.at("/diverged_at") + 100);
}

}  // namespace
}  // namespace townsfolk::bench
