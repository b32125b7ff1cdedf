#include <gmock/gmock.h>

#include <map>

#include "server/app/answers.h"
#include "server/app/desk.h"
#include "server/net/web_access.h"
#include "tests/server/stream/rig.h"
#include "tests/support/files.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::app {
namespace {

WorldPointer strollers_world() {
  const test::ScratchFolder folder;
  return world::load_world(folder.write("world.yaml", R"(
format: 1
map: {size: [60, 60]}
places: [{name: plaza, at: [30, 30], radius: 25}]
people: [{role: idler, count: 40, home: plaza, schedule: [{at: "05:00", go: plaza, do: stroll}]}]
)"))
      .world;
}

TEST(PacedTown, SettingTheClockPastMidnightGivesTheNextDay) {
  PacedTown town(strollers_world(), {.threads = 1});
  v1::Request request;
  request.mutable_set_clock()->set_day(5);
  request.mutable_set_clock()->set_time_of_day("sunset+5h");
  carry_out(request, town);
  town.advance({}, false);
  EXPECT_EQ(town.simulation().now().day(), 6);
}

TEST(PacedTown, AnchorsStayTrueAtEveryPaceAndThePaceChangesNoState) {
  const WorldPointer world = strollers_world();
  PacedTown town(world, {.threads = 1});
  std::map<proto::NpcId, proto::Anchor> anchors;
  proto::Tick stream_tick = 0;
  const auto advance = [&](int ticks) {
    while (ticks-- > 0) {
      ++stream_tick;
      for (const TickReport& report : town.advance({}, false)) {
        ASSERT_EQ(report.changes.tick, stream_tick);
        for (const auto& one : report.changes.appeared) anchors[one.npc] = one.anchor;
        for (const auto& one : report.changes.anchors) anchors[one.npc] = one.anchor;
      }
      for (const proto::TrueNpc& npc : town.simulation().truth()) {
        const glm::vec3 drawn = proto::position_at(anchors.at(npc.npc), stream_tick);
        ASSERT_LT(glm::distance(drawn, npc.position), proto::kAnchorToleranceM + 0.02F)
            << stream_tick;
      }
      town.simulation().explain(7);
    }
  };
  advance(100);
  for (const Pace pace :
       {Pace{true, 1}, Pace{false, 10}, Pace{false, 1}, Pace{false, 3}, Pace{true, 3}}) {
    town.set_pace(pace);
    advance(20);
  }
  // Each pace starts a tick after it is set.
  EXPECT_EQ(town.simulation().current_tick(), 101 + 20 * (10 + 1 + 3));
  town.step(7);
  advance(20);
  EXPECT_EQ(town.simulation().current_tick(), 388);

  sim::Simulation untouched(world, {.threads = 1});
  while (untouched.current_tick() < 388) untouched.tick();
  EXPECT_EQ(town.simulation().state_hash(), untouched.state_hash());
}

TEST(PacedTown, WhilePausedPlayersReachTheStreamAtOnceAndTheTownLater) {
  PacedTown town(strollers_world(), {.threads = 1});
  sim::Simulation plain(strollers_world(), {.threads = 1});
  town.set_pace({.paused = true});
  town.advance({}, false);
  plain.tick();
  const proto::PlaceAvatar last{.avatar = 1, .position = {30, 0, 30}, .view_range_m = 20};
  for (const auto& command : {proto::PlaceAvatar{.avatar = 1, .view_range_m = 5}, last}) {
    const std::vector<TickReport> reports = town.advance({command}, false);
    EXPECT_TRUE(reports.back().idle);
    EXPECT_EQ(reports.back().changes.commands.size(), 1);
  }
  town.step(1);
  EXPECT_THAT(town.advance({}, false).back().changes.commands, ::testing::IsEmpty());
  plain.tick({last});
  EXPECT_EQ(town.simulation().state_hash(), plain.state_hash());
}

TEST(Outline, LoopsEncloseTheGroundAndLeaveOutTheBuilding) {
  const test::ScratchFolder folder;
  const auto file =
      folder.write("a.map", "type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n....\n");
  const nav::Mesh mesh = nav::load_level(file, {.cell_m = 4, .cache_folder = {}})->mesh;
  const Outline outline = trace_outline(mesh);
  std::vector<double> areas_m2{0};
  for (std::size_t point = 0, first = 0; point < outline.points_cm.size(); ++point) {
    const glm::dvec2 from = outline.points_cm[point];
    const glm::dvec2 to = outline.points_cm[outline.ends_loop[point] ? first : point + 1];
    areas_m2.back() += (from.x * to.y - to.x * from.y) / 2e4;
    if (!outline.ends_loop[point]) continue;
    areas_m2.push_back(0);
    first = point + 1;
  }
  using ::testing::DoubleNear;
  EXPECT_THAT(areas_m2, ::testing::ElementsAre(DoubleNear(15.5 * 11.5, 0.01),
                                               DoubleNear(-8.5 * 4.5, 0.2), 0));
}

TEST(Answers, AnExplanationOfAnySizeFitsOneMessageAndKeepsItsPresentRow) {
  sim::Explanation npc{.name = "bad \xff byte"};
  npc.today.resize(5000, {.go = std::string(2000, 'x')});
  npc.today[3000].current = true;
  npc.route.resize(50'000, glm::vec3(1));
  v1::Explanation message;
  write_explanation(npc, message);
  EXPECT_LT(message.ByteSizeLong(), proto::kServerMessageBytesMax);
  EXPECT_EQ(message.name(), "bad ? byte");
  EXPECT_THAT(message.today(),
              ::testing::Contains(::testing::Property(&v1::Explanation::Row::current, true)));
}

TEST(Requests, AStrangersAnswersWaitForItsBudgetAndAFloodIsClosed) {
  const proto::WorldInfo world = test::toy_world();
  std::unique_ptr<stream::Stream> stream;
  int answered = 0;
  const auto answer = [&](const stream::RequestTicket& asker, const v1::Request&) {
    ++answered;
    stream->answer(asker, std::string(20'000, 'x'));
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
