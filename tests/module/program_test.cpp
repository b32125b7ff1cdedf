// A real program that has the example module, on real sockets.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <csignal>
#include <list>

#include "tests/module/lanterns.h"
#include "tests/orders/orders.h"
#include "tests/support/files.h"
#include "tools/bench/clusters/nats_server.h"
#include "tools/bench/clusters/requests.h"
#include "tools/bench/processes/running_server.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::bench {
namespace {

constexpr double kModulePatienceS = 60;

class ExampleProgram : public testing::Test {
 protected:
  RunningServer& start(RunningServer::Command command, const std::vector<std::string>& arguments) {
    return nodes_.emplace_back(TOWNSFOLK_WITH_EXAMPLE, command, arguments, kModulePatienceS);
  }

  static v1::Done give(const RunningServer& node, const v1::Order& order) {
    v1::Request request;
    *request.mutable_order() = order;
    return insist(node.game_port(), request).done();
  }

  // Whether a player who joins at (x, 20) comes to see that Lu's lantern is lit.
  static bool sees_lit_lantern(const RunningServer& node, float x_m) {
    LoopbackSocket socket(node.game_port());
    client::Listener listener;
    client::Client player(listener);
    return wait_until(
        [&] {
          player.move({{x_m, 0, 20}}, 20);
          socket.write(player.take_output(0));
          EXPECT_TRUE(player.receive(socket.read_some(), 0).ok());
          const client::Body* lu = player.replica().find_npc(0);
          return lu != nullptr && lu->properties.contains("lantern_lit") &&
                 std::get<bool>(lu->properties.at("lantern_lit"));
        },
        kModulePatienceS);
  }

  test::ScratchFolder folder_;
  // The day is so long that Lu keeps her watch throughout.
  std::string world_ =
      folder_.write("world.yaml", absl::StrReplaceAll(lanterns::kNightWatch, {{"24min", "24h"}}));
  std::list<RunningServer> nodes_;
};
using SlowExampleProgram = ExampleProgram;

TEST_F(ExampleProgram, ADirectorFillsALanternAndAPlayerSeesItEvenAfterARestart) {
  const std::vector<std::string> arguments = {world_, "--threads", "1", "--state",
                                              folder_.path() / "state"};
  RunningServer& first = start(RunningServer::Command::kServe, arguments);
  EXPECT_EQ(lanterns::oil_in(give(first, lanterns::fill(0, 3))), 3);
  EXPECT_TRUE(sees_lit_lantern(first, 70));
  first.process().signal(SIGTERM);
  ASSERT_EQ(first.process().wait(kModulePatienceS).status, 0) << first.process().errors();

  const RunningServer& second = start(RunningServer::Command::kServe, arguments);
  EXPECT_TRUE(sees_lit_lantern(second, 70));
  EXPECT_EQ(lanterns::oil_in(give(second, lanterns::fill(0, 0))), 2);
}

TEST_F(ExampleProgram, TheReleasedProgramDoesNotHaveTheModule) {
  Process check({"check", world_});
  EXPECT_NE(check.wait(kModulePatienceS).status, 0);
  EXPECT_THAT(check.output() + check.errors(), testing::HasSubstr("light_lantern"));
}

TEST_F(SlowExampleProgram, TheOrderAndThePropertyFollowAnNpcOverAClustersBorder) {
  const NatsServer nats;
  for (int server = 0; server < 2; ++server) {
    start(RunningServer::Command::kServe,
          {world_, "--nats", nats.url(), "--districts", "2x1", "--hold", "1", "--threads", "1"});
  }
  const RunningServer& gateway = start(RunningServer::Command::kGateway, {"--nats", nats.url()});
  // A repeat of this first order, while the districts start, does no harm.
  give(gateway, lanterns::fill(0, 0));
  EXPECT_EQ(lanterns::oil_in(give(gateway, lanterns::fill(0, 3))), 3);
  EXPECT_TRUE(sees_lit_lantern(gateway, 70));

  give(gateway, sim::orders::hold(0, 600));
  give(gateway, sim::orders::move_to(0, {140, 20}, {}, 6));
  EXPECT_TRUE(sees_lit_lantern(gateway, 150));
  const auto has_crossed = [](const RunningServer& node) {
    const MetricValues metrics = node.metrics();
    const auto npcs = metrics.find("townsfolk_district_npcs{district=\"1\"}");
    return npcs != metrics.end() && npcs->second == 1;
  };
  EXPECT_TRUE(
      wait_until([&] { return std::ranges::any_of(nodes_, has_crossed); }, kModulePatienceS));
  EXPECT_EQ(lanterns::oil_in(give(gateway, lanterns::fill(0, 0))), 2);
  nodes_.clear();
}

}  // namespace
}  // namespace townsfolk::bench
