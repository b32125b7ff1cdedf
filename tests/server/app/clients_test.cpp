#include <gmock/gmock.h>

#include "server/app/file_watch.h"
#include "server/net/security/web_access.h"
#include "tests/server/stream/rig.h"
#include "tests/support/files.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::app {
namespace {

TEST(Requests, AStrangersAnswersWaitForItsBudgetAndAFloodIsClosed) {
  const proto::WorldInfo world = test::toy_world();
  std::unique_ptr<stream::Stream> stream;
  int answered = 0;
  const auto answer = [&](const stream::RequestTicket& ticket, const v1::Request&) {
    ++answered;
    stream->answer(ticket, std::string(20'000, 'x'));
  };
  stream = *stream::Stream::create(world, {.on_request = answer});
  stream->apply({.tick = 1});
  test::Guest guest({.bytes_per_second = 20'000});
  guest.id = stream->connect(guest, /*local=*/false);
  stream->receive(*guest.id, guest.client.take_output(0), 0);
  v1::ClientMessage message;
  message.mutable_request()->mutable_outline();
  std::string request;
  proto::append_framed(message, request);

  for (int count = 0; count < 16; ++count) stream->receive(*guest.id, request, 0);
  for (proto::Tick tick = 2; tick < 42; ++tick) {
    stream->apply({.tick = tick});
    stream->send_frames(0);
  }
  // Half a second that was saved up, and two more.
  EXPECT_EQ(answered, 3);
  for (int count = 0; count < 3; ++count) stream->receive(*guest.id, request, 0);
  ASSERT_TRUE(guest.id);
  stream->receive(*guest.id, request, 0);
  EXPECT_THAT(guest.unread, ::testing::EndsWith("have at most 16 requests unanswered"));
}

TEST(FileWatch, ASaveIsReportedOnceItHasSettled) {
  const test::ScratchFolder folder;
  const std::vector files{folder.write("a", "1"), folder.path() / "missing"};
  FileWatch watch;
  watch.watch(files, FileWatch::Time::clock::now());
  const auto next_three = [&] { return std::vector{watch.saved(), watch.saved(), watch.saved()}; };
  EXPECT_EQ(next_three(), (std::vector{false, false, false}));
  folder.write("a", "");
  EXPECT_FALSE(watch.saved());
  folder.write("a", "22");
  EXPECT_EQ(next_three(), (std::vector{false, true, false}));
  folder.write("missing", "made");
  EXPECT_EQ(next_three(), (std::vector{false, true, false}));

  FileWatch late;
  late.watch(files, FileWatch::Time::clock::now() - std::chrono::hours(1));
  EXPECT_TRUE(late.saved()) << "it was saved while it was being read";
}

TEST(WebAccess, OnlyTheViewerOnThisMachineIsTrusted) {
  using enum net::WebAccess;
  const std::vector allowed{*net::parse_origin("HTTPS://Game.example:443/")};
  const std::vector<std::pair<net::WebVisitor, net::WebAccess>> cases = {
      {{true, "127.0.0.1:7401", "http://127.0.0.1:7401"}, kTrusted},
      {{true, "LOCALHOST:7401", "http://localhost:7401"}, kTrusted},
      {{true, "[::1]:7401", "http://[::1]:7401"}, kTrusted},
      {{true, "127.0.0.1:7401", std::nullopt}, kTrusted},
      {{true, "town.example", std::nullopt}, kPlayer},
      {{false, "127.0.0.1:7401", "http://127.0.0.1:7401"}, kPlayer},
      {{false, "town.example", "http://town.example"}, kPlayer},
      {{true, "127.0.0.1:7401", "http://localhost:5173"}, kPlayer},
      {{true, "127.0.0.1:7401", "https://game.example"}, kPlayer},
      {{true, "127.0.0.1:7401", "https://other.example"}, kRefused},
      {{false, "town.example", "https://other.example"}, kRefused},
      {{true, "other.example:7401", "http://other.example:7401"}, kRefused},
      {{true, "127.0.0.1.example", "http://127.0.0.1.example"}, kRefused},
      {{true, "localhost.example", "http://localhost.example"}, kRefused},
      {{true, "127.0.0.1:7401", "null"}, kRefused},
      {{true, "", ""}, kRefused},
  };
  for (const auto& [visitor, access] : cases) {
    EXPECT_EQ(net::judge_visitor(visitor, allowed), access)
        << visitor.host << " " << visitor.origin.value_or("");
  }
  for (const char* text : {"game.example", "*", "https://game.example/play"}) {
    EXPECT_FALSE(net::parse_origin(text)) << text;
  }
}

}  // namespace
}  // namespace townsfolk::app
