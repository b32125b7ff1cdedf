#include <glm/geometric.hpp>

#include "base/random.h"
#include "tests/server/stream/rig.h"

namespace townsfolk::client {
namespace {

TEST(ClientLibrary, DrawsAJostledWalkerNearItsTruePathWithoutJumps) {
  test::Rig rig;
  rig.add(0, {100, 0, 100}, {1.3F, 0, 0});
  test::Guest& guest = rig.join(100, 100);
  Random random(3, 0, 0);
  std::map<proto::Tick, glm::vec3> path;
  std::optional<glm::vec3> drawn_before;
  for (int tick = 0; tick < 400; ++tick) {
    if (tick % 3 == 0) rig.npcs[0].velocity = {random.between(-1, 1), 0, random.between(-1, 1)};
    path[rig.tick()] = rig.npcs[0].position;
    rig.run(1);
    if (tick < 10) continue;
    const Track& track = guest.replica().find_npc(0)->track;
    const double render_tick = guest.client.render_tick(rig.now_us);
    EXPECT_LT(glm::distance(track.position(render_tick), path.at(std::llround(render_tick))), 0.2F);
    for (int part = 0; part < 10; ++part) {
      const glm::vec3 drawn = track.position(guest.client.render_tick(rig.now_us + part * 5000));
      EXPECT_LT(glm::distance(drawn, drawn_before.value_or(drawn)), 0.03F);
      drawn_before = drawn;
    }
  }
}

TEST(ClientLibrary, ATeleportIsNotBlended) {
  Track track;
  track.add(proto::make_anchor(10, {0, 0, 0}, {}, {1, 0}), false);
  track.add(proto::make_anchor(20, {30, 0, 0}, {}, {0, 1}), true);
  EXPECT_EQ(track.position(19.9).x, 0);
  EXPECT_EQ(track.heading_rad(19.9), 0);
  EXPECT_EQ(track.position(20).x, 30);
  EXPECT_GT(track.heading_rad(20), 1.5F);
}

TEST(ClientLibrary, DrawingHaltsWhenFramesStop) {
  test::Rig rig;
  Client& client = rig.join(100, 100).client;
  const double halted = client.render_tick(rig.now_us + 5'000'000);
  EXPECT_EQ(halted, client.render_tick(rig.now_us + 9'000'000));
}

TEST(ClientLibrary, TheQuickestPingSetsTheClock) {
  ServerClock clock;
  EXPECT_FALSE(clock.server_time_us(0));
  clock.add_pong(0, 1'090'000, 100'000);
  clock.add_pong(200'000, 1'205'000, 210'000);
  clock.add_pong(300'000, 1'390'000, 400'000);
  EXPECT_EQ(clock.server_time_us(500'000), 1'500'000);
}

TEST(ClientLibrary, SendsNoRequestThatTheServerWouldHangUpOn) {
  struct : Listener {
    void on_answer(const Answer& answer) override { refusals.push_back(answer.refusal); }
    std::vector<Refusal> refusals;
  } heard;
  Client client(heard);
  for (const char* text : {"\x80", "\xc0\x80", "\xe4\xbd", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_EQ(client.interact(Interaction::kTalk, 0, text), kNoRequest);
    EXPECT_EQ(client.join_queue(text), kNoRequest);
    EXPECT_EQ(client.take_seat(text), kNoRequest);
    EXPECT_EQ(client.leave_place(text), kNoRequest);
  }
  EXPECT_EQ(client.interact(Interaction::kTalk, 0, std::string(4096, 'a')), kNoRequest);
  for (RequestId id = 1; id <= 16; ++id)
    EXPECT_EQ(client.interact(Interaction::kGive, 0, "é你🍎"), id);
  EXPECT_EQ(client.perform(true), kNoRequest);
  client.end();
  EXPECT_EQ(heard.refusals, std::vector(16, Refusal::kUnanswered));
}

TEST(ClientLibrary, ADamagedStreamGivesAnErrorOrAUsableReplica) {
  test::Rig rig;
  for (proto::NpcId id = 0; id < 5; ++id) rig.add(id, {100, 1.0F * id, 100}, {1.0F * id, 0, 0});
  rig.next.place_events.push_back({0, true, 4, 2});
  test::Guest& recorder = rig.connect();
  recorder.reads = false;
  recorder.stand(100, 100);
  recorder.client.request_sample();
  rig.run(4);
  rig.remove(2);
  rig.next.npc_events.push_back({proto::NpcEvent::Kind::kCue, 1, 0, "bow"});
  rig.run();

  int refused = 0;
  for (std::size_t bit = 0; bit < recorder.unread.size() * 8; ++bit) {
    std::string damaged = recorder.unread;
    damaged[bit / 8] ^= 1 << (bit % 8);
    Listener deaf;
    Client client(deaf);
    if (!client.receive(damaged, 0).ok()) {
      ++refused;
      continue;
    }
    client.replica().for_each_body([&](const Body& body) {
      EXPECT_FALSE(body.track.empty());
      EXPECT_LT(body.doing.activity, client.welcome()->activities.size());
    });
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace townsfolk::client
