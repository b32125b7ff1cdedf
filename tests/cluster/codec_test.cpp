// The bytes of messages and records. tests/cluster_end_to_end opens whole stores of format 1.
#include <gmock/gmock.h>

#include <limits>

#include "server/cluster/lease/checkpoint_history.h"
#include "server/cluster/lease/log_entry.h"
#include "server/cluster/membership/membership.h"
#include "server/cluster/replication/cell_update.h"
#include "server/cluster/replication/players.h"

namespace townsfolk::cluster {
namespace {

template <typename Value>
void expect_refused(const std::string& bytes, const std::string& cause) {
  EXPECT_THAT([&] { decode<Value>(bytes); },
              testing::ThrowsMessage<DamagedState>(testing::HasSubstr(cause)));
}

TEST(Codec, ABodyComesBackWithEveryField) {
  const proto::Anchor anchor{{-1, 200, 300'000}, UINT32_MAX, {-32'767, 5, 6}, 127};
  const proto::Doing doing{1, 2, -3, {4, 255, 6}};
  const proto::Appearance look{9, 8, 7, anchor, doing, proto::Appearance::Reason::kBorn, 600};
  const auto update = decode<CellUpdate>(encode(CellUpdate{.come = {{}, {look, "Ada\xff", true}}}));
  ASSERT_EQ(update.come.size(), 2);
  const VisibleBody& body = update.come[1];
  EXPECT_EQ(std::tie(body.look.npc, body.look.role, body.look.appearance_seed, body.look.anchor,
                     body.look.doing, body.look.reason, body.look.length_mm),
            std::tie(look.npc, look.role, look.appearance_seed, look.anchor, look.doing,
                     look.reason, look.length_mm));
  EXPECT_EQ(body.name, "Ada\xff");
  EXPECT_TRUE(body.teleported);
  EXPECT_EQ(update.come[0].name, "");
}

TEST(Codec, AnAnchorTakes28Bytes) {
  const CellUpdate update{.anchors = std::vector<proto::AnchorChange>(
                              1'000, {3'000'000, {{90'000, 100, 90'000}, 1U << 30, {70, 0, -70}}})};
  EXPECT_LE(encode(update).size(), 28 * update.anchors.size() + 32);
}

TEST(Codec, AnEmptyOriginIsToldFromNone) {
  EXPECT_EQ(decode<CheckpointHistory>(encode(CheckpointHistory{})).origin, std::nullopt);
  EXPECT_EQ(decode<CheckpointHistory>(encode(CheckpointHistory{CheckpointMark{}})).origin,
            CheckpointMark{});
}

TEST(Codec, ValuesOutOfRangeAreRefusedByName) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  expect_refused<LogEntry>(encode(LogEntry{.to = sim::kDistrictsMax}), "a district");
  expect_refused<LogEntry>(encode(LogEntry{.travellers = {{.position = {0, kNan, 0}}}}),
                           "a position");
  expect_refused<Heartbeat>(encode(Heartbeat{.town_clock = {.speed = 0}}), "the speed");
  expect_refused<PlayerUpdate>(encode(PlayerUpdate{.reports = {{}}}), "a player's id");

  auto message = decode<pb::CellUpdate>(encode(CellUpdate{.doings = {{1}, {2}}}));
  message.mutable_doings()->set_activity(0, 70'000);
  expect_refused<CellUpdate>(encode(message), "a number");
  message.mutable_doings()->mutable_activity()->RemoveLast();
  expect_refused<CellUpdate>(encode(message), "the length of a list");
}

TEST(Codec, AnotherFormatIsRefusedInWords) {
  expect_refused<Lease>("\3", "it is in format 3");
  expect_refused<Heartbeat>("\1", "it is in format 1");
  expect_refused<Lease>("", "it is in format 0");
  expect_refused<Lease>("\2\xff", "not a valid Protobuf message");
}

TEST(Codec, ATravellerOfFormat1KeepsItsBuildAndItsBytes) {
  using namespace std::string_literals;
  const auto word = [](char low, std::size_t size) { return low + std::string(size - 1, '\0'); };
  const std::string traveller = word(7, 4) + word(40, 8) + word(2, 4) + word(3, 4) + "Ada" +
                                word(99, 8) + word(2, 4) + "\0\xff"s + word(0, 12);
  // The stamp, the generation, one traveller, no orders, the two districts and the tick.
  const std::string bytes = "\1" + word(5, 8) + word(6, 8) + word(1, 8) + word(1, 4) + traveller +
                            word(0, 4) + word(1, 4) + word(0, 4) + word(41, 8);
  const auto entry = decode<LogEntry>(bytes);
  EXPECT_EQ(std::tie(entry.stamp, entry.generation, entry.from, entry.town_tick),
            std::tuple(Stamp{5, 6}, 1U, 1U, 41));
  ASSERT_EQ(entry.travellers.size(), 1);
  EXPECT_EQ(entry.travellers[0].name, "Ada");
  EXPECT_EQ(entry.travellers[0].build, 99);
  EXPECT_THAT(entry.travellers[0].state, testing::ElementsAre(std::byte{0}, std::byte{0xff}));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(try_decode<LogEntry>(bytes.substr(0, size))) << size;
  }
}

}  // namespace
}  // namespace townsfolk::cluster
