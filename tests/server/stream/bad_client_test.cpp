#include <gmock/gmock.h>

#include <limits>

#include "base/random.h"
#include "proto/framing.h"
#include "server/stream/limits.h"
#include "tests/server/stream/rig.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::test {
namespace {

using proto::CloseReason;

std::string framed(const std::function<void(v1::ClientMessage&)>& fill) {
  v1::ClientMessage message;
  fill(message);
  std::string bytes;
  proto::append_framed(message, bytes);
  return bytes;
}

std::string framed_ping() {
  return framed([](auto& message) { message.mutable_ping(); });
}

// Whatever a test does to its own client, a bystander must go on being served.
class StreamBadClient : public ::testing::Test {
 protected:
  void TearDown() override {
    rig.add(77, {10, 0, 10});
    rig.run();
    EXPECT_TRUE(bystander.sees(77));
    EXPECT_EQ(bystander.close_reason(), "open");
  }

  std::string_view reason_after(Guest& guest, std::string_view bytes) {
    rig.say(guest, bytes);
    rig.run();
    return guest.close_reason();
  }

  Rig rig;
  Guest& bystander = rig.join(10, 10);
};

TEST_F(StreamBadClient, MalformedOversizedOrOutOfOrder) {
  const std::string hello = framed([](auto& m) { m.mutable_hello()->set_protocol_version(1); });
  EXPECT_EQ(reason_after(rig.join(10, 10), "\x03\xff\xff\xff"), "malformed");
  EXPECT_EQ(reason_after(rig.join(10, 10), "\xff\xff\x03"), "oversized");
  EXPECT_EQ(reason_after(rig.join(10, 10), hello), "malformed");
  EXPECT_EQ(reason_after(rig.connect(), framed_ping()), "malformed");
  EXPECT_EQ(rig.closes(CloseReason::kMalformed), 3);
  EXPECT_EQ(rig.stream().client_count(), 1);
}

TEST_F(StreamBadClient, AnotherVersionIsToldWhichIsSpoken) {
  Guest& guest = rig.connect();
  EXPECT_EQ(
      reason_after(guest, framed([](auto& m) { m.mutable_hello()->set_protocol_version(9); })),
      "wrong_version");
  EXPECT_THAT(guest.client.closing()->detail, ::testing::HasSubstr("version 1"));
}

TEST_F(StreamBadClient, AnUnknownKindOfMessageIsIgnored) {
  EXPECT_EQ(reason_after(rig.join(10, 10), std::string_view("\x03\xfa\x01\x00", 4)), "open");
}

TEST_F(StreamBadClient, NumbersThatAreNotFiniteOrFarOutOfBounds) {
  using Setter = void (v1::Move::*)(float);
  const std::vector<Setter> setters = {&v1::Move::set_x,           &v1::Move::set_y,
                                       &v1::Move::set_z,           &v1::Move::set_velocity_x,
                                       &v1::Move::set_velocity_y,  &v1::Move::set_velocity_z,
                                       &v1::Move::set_heading_rad, &v1::Move::set_view_range_m};
  for (const Setter set : setters) {
    for (const float value :
         {std::nanf(""), std::numeric_limits<float>::infinity(), -1e9F, 1e30F}) {
      if (set == &v1::Move::set_heading_rad && std::isfinite(value)) continue;
      const std::string move = framed([&](v1::ClientMessage& message) {
        message.mutable_move()->set_view_range_m(50);
        (message.mutable_move()->*set)(value);
      });
      EXPECT_EQ(reason_after(rig.join(10, 10), move), "bad_value") << value;
    }
  }
}

TEST_F(StreamBadClient, ARangePastTheLimitIsToldTheLimit) {
  Guest& guest = rig.connect();
  guest.stand(10, 10, 251);
  rig.run();
  EXPECT_THAT(guest.client.closing()->detail, ::testing::HasSubstr("at most 250"));
}

TEST_F(StreamBadClient, AnAckOfAFrameNotYetSent) {
  EXPECT_EQ(
      reason_after(rig.join(10, 10), framed([](auto& m) { m.mutable_ack()->set_tick(9999); })),
      "bad_value");
}

TEST_F(StreamBadClient, OnlyATrustedClientMayAskForTheTruth) {
  Guest& guest = rig.connect({}, false);
  guest.client.request_sample();
  rig.run();
  EXPECT_EQ(guest.close_reason(), "not_allowed");
}

TEST_F(StreamBadClient, AFloodIsClosedButABacklogAfterTheServerWasSuspendedIsNot) {
  std::string flood;
  for (int count = 0; count < 3600; ++count) flood += framed_ping();
  Guest& flooder = rig.connect({}, /*trusted=*/false);
  Guest& read_first = rig.connect({}, /*trusted=*/false);
  Guest& read_later = rig.connect({}, /*trusted=*/false);
  rig.run();
  EXPECT_EQ(reason_after(flooder, flood), "too_many_messages");

  rig.now_us += 60'000'000;
  EXPECT_EQ(reason_after(read_first, flood), "open");
  EXPECT_EQ(reason_after(read_later, flood), "open");
}

TEST_F(StreamBadClient, SilenceBeforeOrAfterHelloOrInMidMessage) {
  Guest& mute = rig.connect();
  mute.writes = false;
  Guest& vanished = rig.connect();
  rig.run(1);
  vanished.writes = false;
  rig.run(stream::kHelloTimeoutTicks + 1);
  EXPECT_EQ(mute.close_reason(), "silent");
  EXPECT_EQ(vanished.close_reason(), "open");
  for (int tick = 0; tick < 105; ++tick) {
    rig.say(vanished, "\x7f");
    rig.run(1);
  }
  EXPECT_EQ(vanished.close_reason(), "silent");
}

TEST_F(StreamBadClient, OneThatTalksButDoesNotReadIsTooSlow) {
  Guest& guest = rig.join(10, 10);
  guest.reads = false;
  rig.run(stream::kAckTimeoutTicks + 2 * stream::kHeartbeatTicks);
  EXPECT_EQ(rig.closes(CloseReason::kTooSlow), 1);

  Guest& choked = rig.join(10, 10);
  choked.reads = false;
  choked.queue_bytes_max = 0;
  rig.say(choked, framed_ping());
  EXPECT_EQ(rig.closes(CloseReason::kTooSlow), 2);
}

TEST_F(StreamBadClient, JumpsAreSpacedOutAndTheLastOneCounts) {
  Guest& guest = rig.join(10, 10);
  std::vector<float> given_x;
  rig.tamper = [&](proto::Changes& changes) {
    for (const proto::Command& command : changes.commands) {
      given_x.push_back(std::get<proto::PlaceAvatar>(command).position.x);
    }
  };
  for (int jump = 1; jump <= 20; ++jump) {
    guest.stand(40.0F * jump, 10);
    rig.run(1);
  }
  rig.run(stream::kJumpSpacingTicks);
  rig.tamper = nullptr;
  EXPECT_THAT(given_x, ::testing::ElementsAre(40, ::testing::_, 800));
}

TEST_F(StreamBadClient, DamagedConversationsNeverHurtTheServer) {
  std::string sound = framed([](auto& m) { m.mutable_move()->set_view_range_m(30); });
  sound += framed([](auto& m) { m.mutable_places_request()->set_count(3); });
  sound += framed([](auto& m) { m.mutable_sample_request(); }) + framed_ping();
  sound += framed([](auto& m) { m.mutable_ack()->set_tick(1); });
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, 0, 0);
    std::string damaged = sound;
    for (int hit = 0; hit < 2; ++hit) damaged[random.below(damaged.size())] ^= 1 << random.below(8);
    Guest& guest = rig.join(10, 10);
    reason_after(guest, damaged);
    if (guest.id) rig.stream().disconnect(*guest.id);
    guest.reads = guest.writes = false;
  }
  EXPECT_GT(rig.closes(CloseReason::kMalformed), 20);
}

TEST(StreamClosing, AFullOrStoppingServerSaysSo) {
  Rig rig(toy_world(), 1);
  const Guest& first = rig.join(10, 10);
  EXPECT_EQ(rig.join(10, 10).close_reason(), "server_full");
  rig.stream().close_all();
  rig.run();
  EXPECT_EQ(first.close_reason(), "server_stopping");
}

}  // namespace
}  // namespace townsfolk::test
