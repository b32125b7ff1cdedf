// A director and the real program, on real sockets.
#include <gmock/gmock.h>

#include "tests/server/director/office.h"
#include "tests/support/files.h"
#include "tools/bench/processes/loopback.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::test {
namespace {

struct Dialler : Inbox {
  explicit Dialler(std::uint16_t port) : socket(port) {
    v1::ClientMessage message;
    message.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
    say(message);
  }

  void say(const v1::ClientMessage& message) const {
    std::string bytes;
    proto::append_framed(message, bytes);
    socket.write(bytes);
  }
  bool read_until(const std::function<bool()>& done) {
    for (int turn = 0; turn < 1000 && !done(); ++turn) {
      read(socket.read_some());
      v1::ClientMessage message;
      if (tick_to_ack) message.mutable_ack()->set_tick(*tick_to_ack);
      say(message);
    }
    return done();
  }
  v1::Answer ask(const FillRequest& fill) {
    v1::ClientMessage message;
    message.mutable_request()->set_request_id(++last_id);
    fill(*message.mutable_request());
    say(message);
    if (!read_until([this] { return answers.contains(last_id); })) return {};
    return answers.find(last_id)->second;
  }

  bench::LoopbackSocket socket;
  std::uint32_t last_id = 0;
};

TEST(SlowServedDirector, ReloadsWithoutWatchAndKeepsItsAvatarsOrHearsOfTheMistake) {
  const ScratchFolder folder;
  const bench::RunningServer server({folder.write("world.yaml", kOfficeWorld)});
  Dialler game(server.game_port());
  EXPECT_EQ(verdict_of(game.ask(placing({1}, 50))), "done");
  EXPECT_EQ(verdict_of(game.ask(viewing({1}))), "done");
  Screen& screen = game.relayed[1];
  ASSERT_TRUE(game.read_until([&] { return screen.frames > 0; }));
  EXPECT_EQ(screen.npc_count(), 20);

  const auto reload = [](v1::Request& request) { request.mutable_reload(); };
  folder.write("world.yaml", std::string(kOfficeWorld) + "  - {role: newcomer, hom: plaza}\n");
  EXPECT_THAT(game.ask(reload).refusal().detail(), ::testing::HasSubstr("world.yaml:8:"));
  EXPECT_EQ(game.own.welcomes, 1);

  folder.write(
      "world.yaml",
      std::string(kOfficeWorld) +
          R"(  - {role: newcomer, home: plaza, schedule: [{at: "05:00", go: plaza, do: idle}]})");
  EXPECT_EQ(verdict_of(game.ask(reload)), "done");
  EXPECT_THAT(game.welcome.roles(), ::testing::Contains("newcomer"));
  EXPECT_TRUE(game.read_until([&] { return screen.welcomes == 2 && screen.npc_count() == 21; }));
  const bench::MetricValues metrics = server.metrics();
  EXPECT_EQ(metrics.at("townsfolk_directed_avatars"), 1);
  EXPECT_EQ(metrics.at("townsfolk_relayed_views"), 1);
  EXPECT_EQ(metrics.at("townsfolk_requests_total"), 4);
}

}  // namespace
}  // namespace townsfolk::test
