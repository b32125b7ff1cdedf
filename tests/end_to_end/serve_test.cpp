// The real program, on real sockets.
#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tests/support/files.h"
#include "tools/bench/processes/loopback.h"
#include "tools/bench/processes/running_server.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk {
namespace {

using bench::http_get;
using bench::LoopbackSocket;
using bench::Process;
using bench::RunningServer;
using bench::wait_until;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr double kPatienceS = 60;

constexpr std::string_view kServedWorld = R"(
format: 1
name: 广场
clock: {start: "10:00", day_length: 48min}
map: {size: [80, 80]}
places:
  - {name: plaza, at: [40, 40], radius: 25}
  - name: stage
    at: [40, 40]
    slots: {ring: 8, radius: 4}
    event: {when: dance, reach: 20, invite: watch, willingness: 0.8}
schedules:
  dancer: [{at: "09:00", go: stage, do: dance}]
  idler: [{at: "09:00", go: plaza, do: stroll}]
people:
  - {role: dancer, name: 梅, home: plaza, schedule: dancer}
  - {role: idler, count: 80, home: plaza, schedule: idler}
)";

// The client library on a socket.
struct Visitor : client::Listener {
  explicit Visitor(std::uint16_t port) : socket(port) {}

  void on_enter(const client::Body& body) override { names += body.name; }

  // Stops early if the connection ends.
  void talk_until(const std::function<bool()>& done) {
    for (int turn = 0; turn < 1000 && !done(); ++turn) {
      client.move({{40, 0, 30}}, 50);
      socket.write(client.take_output(0));
      const std::string bytes = socket.read_some();
      if (bytes.empty() || !client.receive(bytes, 0).ok()) return;
    }
  }
  void join() {
    talk_until([this] { return client.last_frame().has_value(); });
  }
  std::string_view read_close_reason() {
    EXPECT_FALSE(client.receive(socket.read_to_end(), 0).ok());
    return client.closing() ? proto::name_of(client.closing()->reason) : "none";
  }

  LoopbackSocket socket;
  client::Client client{*this};
  std::string names;
};

class Serve : public ::testing::Test {
 protected:
  double metric(const std::string& series) const { return server.metrics().at(series); }
  double closes(const std::string& reason) const {
    return metric("townsfolk_closes_total{reason=\"" + reason + "\"}");
  }
  double ticks() const { return metric("townsfolk_tick_duration_seconds_count"); }
  std::vector<std::string> bot(const char* clients, const char* duration) const {
    return {"bot",      "--connect", server.game_address(), "--clients", clients, "--for", duration,
            "--verify", "--json"};
  }

  test::ScratchFolder folder;
  std::string world = folder.write("world.yaml", kServedWorld);
  RunningServer server{{world, "--threads", "1"}};
};
using SlowServe = Serve;

TEST_F(Serve, AClientSeesTheTownAndIsToldWhenTheServerStops) {
  Visitor visitor(server.game_port());
  visitor.talk_until([&] { return !visitor.client.replica().open_events().empty(); });
  EXPECT_EQ(visitor.client.welcome()->world_name, "广场");
  EXPECT_EQ(visitor.client.replica().npc_count(), 81);
  EXPECT_EQ(visitor.names, "梅");
  EXPECT_EQ(metric("townsfolk_clients"), 1);

  server.process().signal(SIGTERM);
  EXPECT_EQ(visitor.read_close_reason(), "server_stopping");
  EXPECT_EQ(server.process().wait(kPatienceS).status, 0) << server.process().errors();
}

TEST_F(Serve, AnswersProbesAndScrapes) {
  const std::uint16_t port = server.http_port();
  EXPECT_THAT(http_get(port, "/healthz"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(http_get(port, "/readyz?verbose"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(http_get(port, "/nothing"), StartsWith("HTTP/1.1 404"));
  ASSERT_TRUE(wait_until([&] { return ticks() > 2; }, kPatienceS));
  EXPECT_EQ(metric("townsfolk_npcs"), 81);
  EXPECT_EQ(metric("townsfolk_npcs_by_activity{activity=\"dance\"}"), 1);
  EXPECT_GT(metric("townsfolk_phase_duration_seconds_sum{phase=\"move\"}"), 0);

  const LoopbackSocket twice(port);
  twice.write("HEAD /healthz HTTP/1.1\r\n\r\nPOST /metrics HTTP/1.1\r\n\r\n");
  EXPECT_THAT(twice.read_to_end(), HasSubstr("\r\n\r\nHTTP/1.1 405"));
  const LoopbackSocket nonsense(port);
  nonsense.write("\x01\x02\x03\r\n\r\n");
  EXPECT_THAT(nonsense.read_to_end(), StartsWith("HTTP/1.1 400"));
}

TEST_F(Serve, AMalformedOrOversizedMessageGetsItsReasonEvenWithMoreBehindIt) {
  for (const auto& [bytes, reason] :
       {std::pair{"\x03\xff\xff\xff", "malformed"}, {"\xff\xff\xff\x7f", "oversized"}}) {
    Visitor visitor(server.game_port());
    visitor.socket.write(bytes + std::string(100'000, 'x'));
    EXPECT_EQ(visitor.read_close_reason(), reason);
    EXPECT_EQ(closes(reason), 1);
  }
  Visitor(server.game_port()).join();
  EXPECT_TRUE(wait_until([&] { return closes("disconnected") == 1; }, kPatienceS));
}

TEST_F(Serve, ATakenPortIsNamedWithItsRemedy) {
  Process second({"serve", world, "--listen", server.game_address(), "--http", "127.0.0.1:0"});
  EXPECT_EQ(second.wait(kPatienceS).status, 1);
  EXPECT_THAT(second.errors(), HasSubstr("--listen: cannot listen on " + server.game_address()));
  EXPECT_THAT(second.errors(), HasSubstr("choose another"));
}

TEST_F(Serve, TheBotFailsPlainlyOnTheHttpPortAndOnAStoppedServer) {
  Process misled({"bot", "--connect", "127.0.0.1:" + std::to_string(server.http_port()),
                  "--clients", "1", "--for", "30s"});
  EXPECT_EQ(misled.wait(kPatienceS).status, 1);
  EXPECT_THAT(misled.errors(), HasSubstr("game port"));

  Process abandoned(bot("3", "10min"));
  ASSERT_TRUE(wait_until([&] { return metric("townsfolk_frames_total") > 12; }, kPatienceS));
  server.process().signal(SIGTERM);
  EXPECT_EQ(abandoned.wait(kPatienceS).status, 1);
  EXPECT_THAT(abandoned.errors(), HasSubstr("3 of 3 clients: the server closed the connection"));
  EXPECT_EQ(bench::json_numbers(abandoned).at("/dropped"), 3);
}

TEST_F(Serve, TheBotCountsTheClientsThatItHadNoTimeToConnect) {
  Process hurried(bot("300", "0.000001s"));
  EXPECT_EQ(hurried.wait(kPatienceS).status, 1);
  EXPECT_THAT(hurried.errors(), HasSubstr("300 of 300 clients: the run ended before"));
}

TEST_F(SlowServe, BotsFindNoMismatchWhileSilentAndDeafClientsAreClosed) {
  Process bots(bot("20", "13s"));
  Visitor silent(server.game_port());
  Visitor deaf(server.game_port());
  deaf.join();
  std::int64_t now_us = 0;
  const auto ping_without_reading = [&] {
    deaf.socket.write(deaf.client.take_output(now_us += 100'000));
    return closes("too_slow") == 1;
  };
  EXPECT_TRUE(wait_until(ping_without_reading, kPatienceS));
  EXPECT_EQ(deaf.read_close_reason(), "too_slow");
  EXPECT_EQ(silent.read_close_reason(), "silent");

  EXPECT_EQ(bots.wait(kPatienceS).status, 0) << bots.errors();
  const auto result = bench::json_numbers(bots);
  EXPECT_EQ(result.at("/connected"), 20);
  EXPECT_EQ(result.at("/dropped"), 0);
  EXPECT_GT(result.at("/compared"), 1000);
  EXPECT_EQ(result.at("/mismatches"), 0);
  EXPECT_GT(result.at("/visible_mean"), 60);
  EXPECT_GT(result.at("/bytes_per_visible_npc_s"), 0);
  EXPECT_GT(result.at("/speed_mean_m_s"), 0.3);
}

TEST_F(SlowServe, SeveralThreadsServeAGatheringWhoAllSeeEachOther) {
  const RunningServer threaded({world, "--threads", "1", "--stream-threads", "3"});
  Process bots({"bot", "--connect", threaded.game_address(), "--clients", "800", "--for", "10s",
                "--gather", "--verify", "--json"});
  EXPECT_EQ(bots.wait(kPatienceS).status, 0) << bots.errors();
  const auto result = bench::json_numbers(bots);
  EXPECT_EQ(result.at("/joined"), 800);
  EXPECT_EQ(result.at("/players_in_view_min"), 799);
  EXPECT_GT(result.at("/compared"), 0);
  EXPECT_GT(result.at("/speed_mean_m_s"), 0.8);
}

TEST_F(SlowServe, IdleBotsStandStillAndStayConnected) {
  std::vector<std::string> arguments = bot("5", "4s");
  arguments.emplace_back("--idle");
  Process bots(arguments);
  EXPECT_EQ(bots.wait(kPatienceS).status, 0) << bots.errors();
  const auto result = bench::json_numbers(bots);
  EXPECT_EQ(result.at("/joined"), 5);
  EXPECT_GT(result.at("/visible_mean"), 0);
  EXPECT_EQ(result.at("/speed_mean_m_s"), 0);
}

TEST_F(SlowServe, AfterASuspensionItGoesOnInOrdinaryStepsWithItsClients) {
  Process bots(bot("5", "6s"));
  ASSERT_TRUE(wait_until([&] { return metric("townsfolk_frames_total") > 10; }, kPatienceS));
  const auto started = std::chrono::steady_clock::now();
  const double ticks_before = ticks();
  server.process().signal(SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  server.process().signal(SIGCONT);
  EXPECT_EQ(bots.wait(kPatienceS).status, 0) << bots.errors();

  const double ticks_run = ticks() - ticks_before;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  EXPECT_LT(ticks_run, (elapsed.count() - 2.5) * proto::kTicksPerSecond);
  EXPECT_GT(metric("townsfolk_tick_lost_seconds_total"), 2.5);
}

TEST(ServeUsage, AWrongWorldOrAddressStartsNothing) {
  const test::ScratchFolder folder;
  const std::string world = folder.write("world.yaml", "format: 1\nmpa: {size: [9, 9]}\n");
  Process wrong_world({"serve", world, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"});
  EXPECT_EQ(wrong_world.wait(kPatienceS).status, 1);
  EXPECT_THAT(wrong_world.errors(), HasSubstr("world.yaml:2:"));
  EXPECT_THAT(wrong_world.errors(), Not(HasSubstr("ready")));

  Process wrong_address({"serve", world, "--listen", "7400"});
  EXPECT_EQ(wrong_address.wait(kPatienceS).status, 2);
  EXPECT_THAT(wrong_address.errors(), HasSubstr("HOST:PORT"));
}

}  // namespace
}  // namespace townsfolk
