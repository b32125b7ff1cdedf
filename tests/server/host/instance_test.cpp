#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "server/host/instance/host.h"
#include "server/host/instance/simulation_requests.h"
#include "server/world/load.h"
#include "tests/support/files.h"

namespace townsfolk::host {
namespace {

std::shared_ptr<const world::World> strollers_world() {
  const test::ScratchFolder folder;
  return world::load_world(folder.write("world.yaml", R"(
format: 1
map: {size: [60, 60]}
places: [{name: plaza, at: [30, 30], radius: 25}]
people: [{role: idler, count: 40, home: plaza, schedule: [{at: "05:00", go: plaza, do: stroll}]}]
)"))
      .world;
}

struct LastOutput final : Sink {
  void publish(RoundOutput given) override { output = std::move(given); }
  RoundOutput output;
};

// A host with no clock, log or thread, and one instance in it.
class Instances : public testing::Test {
 protected:
  Host::Handle add(Sink& to, Store& in) {
    return host.add(
        [this](const sim::Options& options) {
          return std::make_unique<sim::Simulation>(world, options);
        },
        to, in);
  }
  std::uint32_t npcs_in_host() const {
    const std::vector<std::uint32_t> counts = host.total_counters().npcs_by_activity;
    return std::accumulate(counts.begin(), counts.end(), 0U);
  }

  const std::shared_ptr<const world::World> world = strollers_world();
  Host host{{}, {.threads = 1}};
  LastOutput sink;
  Store no_store;
  Host::Handle instance = add(sink, no_store);
  PacedSimulation& town = instance->town();
};

TEST_F(Instances, TwoInOneHostRunApartAndOneCanBeRemoved) {
  LastOutput other_sink;
  Host::Handle other = add(other_sink, no_store);
  v1::Request faster;
  faster.mutable_set_pace()->set_speed(5);
  other->submit(1, faster);
  sim::Simulation alone(world, {.threads = 1});
  for (int round = 0; round < 10; ++round) {
    instance->run_round({});
    other->run_round({});
    alone.tick();
  }
  EXPECT_EQ(town.simulation().state_hash(), alone.state_hash());
  EXPECT_EQ(other->town().simulation().current_tick(), 1 + 9 * 5);
  EXPECT_EQ(npcs_in_host(), 80);
  other.reset();
  EXPECT_EQ(npcs_in_host(), 40);
}

TEST_F(Instances, RequestsAndOrdersGetOneReplyEachUnlessTheStoreHoldsItBack) {
  struct HoldingStore final : Store {
    void commit(RoundOutput& output) override {
      std::erase_if(output.replies, [](const Reply& reply) { return reply.ticket == 9; });
    }
  } store;
  const Host::Handle stored = add(sink, store);
  v1::Request explain;
  explain.mutable_explain()->set_npc("nobody");
  const auto find = std::make_shared<v1::Order>();
  find->mutable_find_npcs()->add_npc_ids(3);
  for (const std::uint64_t ticket : {0, 8, 9}) stored->submit(proto::Order{ticket, find});
  stored->submit(7, explain);
  stored->run_round({});

  const std::vector<Reply>& replies = sink.output.replies;
  ASSERT_EQ(replies.size(), 2);
  EXPECT_EQ(replies[0].ticket, 7);
  EXPECT_EQ(replies[0].answer.refusal().reason(), v1::REFUSAL_REASON_NOT_FOUND);
  EXPECT_EQ(replies[1].ticket, 8);
  EXPECT_EQ(replies[1].answer.done().npcs_size(), 1);
}

TEST_F(Instances, OneWithATargetSkipsWhatItHasNoTimeToRun) {
  const proto::Tick skipped = town.skip_towards(1000);
  instance->run_round({.target = TickTarget{.stream_tick = 50, .town_tick = 1000}});
  EXPECT_EQ(town.simulation().current_tick(), 1000);
  EXPECT_EQ(skipped, 996);
  ASSERT_EQ(sink.output.changes.size(), 4);
  EXPECT_EQ(sink.output.changes.back().tick, 50);
}

TEST_F(Instances, SettingTheClockPastMidnightGivesTheNextDay) {
  v1::Request request;
  request.mutable_set_clock()->set_day(5);
  request.mutable_set_clock()->set_time_of_day("sunset+5h");
  answer_request(request, town);
  town.advance({});
  EXPECT_EQ(town.simulation().now().day(), 6);
}

TEST_F(Instances, AnchorsStayTrueAtEveryPaceAndThePaceChangesNoState) {
  std::map<proto::NpcId, proto::Anchor> anchors;
  proto::Tick stream_tick = 0;
  const auto advance = [&](int ticks) {
    while (ticks-- > 0) {
      ++stream_tick;
      for (const proto::Changes& changes : town.advance({}).changes) {
        ASSERT_EQ(changes.tick, stream_tick);
        for (const auto& one : changes.appeared) anchors[one.npc] = one.anchor;
        for (const auto& one : changes.anchors) anchors[one.npc] = one.anchor;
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

TEST_F(Instances, WhilePausedPlayersReachTheStreamAtOnceAndTheTownLater) {
  sim::Simulation plain(world, {.threads = 1});
  town.set_pace({.paused = true});
  town.advance({});
  plain.tick();
  const proto::PlaceAvatar last{.avatar = 1, .position = {30, 0, 30}, .view_range_m = 20};
  for (const auto& command : {proto::PlaceAvatar{.avatar = 1, .view_range_m = 5}, last}) {
    const RoundOutput output = town.advance({command});
    EXPECT_TRUE(output.ticks.empty());
    EXPECT_EQ(output.changes.back().commands.size(), 1);
  }
  town.step(1);
  EXPECT_THAT(town.advance({}).changes.back().commands, ::testing::IsEmpty());
  plain.tick({last});
  EXPECT_EQ(town.simulation().state_hash(), plain.state_hash());
}

TEST(Pacer, MakesUpForALateTick) {
  Pacer pacer(0);
  pacer.start_tick(0);
  EXPECT_EQ(pacer.start_tick(120'000).lost_us, 0);
  pacer.start_tick(125'000);
  EXPECT_EQ(pacer.next_due_us(), 150'000);
}

TEST(Pacer, GoesOnInOrdinaryStepsAfterAMinutesSuspension) {
  Pacer pacer(0);
  pacer.start_tick(0);
  EXPECT_EQ(pacer.start_tick(60'050'000).lost_us, 60'000'000);
  EXPECT_EQ(pacer.next_due_us(), 60'100'000);
}

}  // namespace
}  // namespace townsfolk::host
