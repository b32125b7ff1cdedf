// A director's requests, given to a gateway with two holders behind it.
#include <numbers>
#include <numeric>

#include "tests/cluster_end_to_end/border_town.h"

namespace townsfolk::bench {
namespace {

// This holds for a day of 48 minutes.
constexpr double kGameSecondsPerTick = 1.5;

class SlowClusterRequests : public BorderTown {
 protected:
  void SetUp() override { cluster.start(2, 1); }

  double second_for(const std::string& npc) { return explain(npc).now().second(); }
};

v1::Request remove_request(std::uint32_t npc_id) {
  v1::Request request;
  request.mutable_order()->mutable_remove_npc()->set_npc_id(npc_id);
  return request;
}

// A fence across the whole west district, east of Wen.
v1::Request fence_request() {
  v1::Request request;
  v1::BlockGround& block = *request.mutable_order()->mutable_block_ground();
  block.set_name("fence");
  set_point(*block.mutable_centre(), 25, 40);
  block.set_length_m(100);
  block.set_width_m(1);
  block.set_heading_rad(std::numbers::pi_v<float> / 2);
  return request;
}

TEST_F(SlowClusterRequests, AHeldNpcWalksOverTheBorderAndIsNeverSeenToLeave) {
  Audience watcher({kOverBorderTown}, {port()});
  watcher.await_views();
  ASSERT_EQ(npcs_of(1), 1);
  demand(port(), hold_request(kGus));
  demand(port(), walk_request(kGus, 125, 60));
  ASSERT_TRUE(eventually([&] { return watcher.npcs_in_view(0)[kGus].x > 124; }));

  EXPECT_TRUE(eventually([&] { return npcs_of(0) == 1 && npcs_of(1) == 2; }));
  EXPECT_TRUE(whereabouts(kGus).held());
  // The new holder of Gus takes orders for him.
  demand(port(), walk_request(kGus, 125, 50));
  EXPECT_TRUE(eventually([&] { return watcher.npcs_in_view(0).at(kGus).z < 51; }));
  EXPECT_TRUE(watcher.verifies_clean_within(kClusterPatienceS));
  EXPECT_EQ(watcher.totals().vanishings, 0);
  EXPECT_EQ(watcher.totals().mismatches, 0) << watcher.totals().examples;

  demand(port(), remove_request(kGus));
  EXPECT_TRUE(eventually([&] { return watcher.totals().vanishings == 1; }));
}

TEST_F(SlowClusterRequests, ASpawnARemovalAndABlockOutliveTheirHolder) {
  cluster.add_server();
  RunningServer& holder = cluster.holder(0);
  const std::uint32_t visitor = spawn_visitor();
  demand(port(), remove_request(kGus));
  demand(port(), fence_request());
  Cluster::end(holder, SIGKILL);
  cluster.await_steady();

  expect_each_once(take_census(cluster, {kWen, kEve, visitor}));
  EXPECT_THAT(spawn_visitor(), ::testing::Not(::testing::AnyOf(kGus, visitor)));
  demand(port(), hold_request(kWen));
  demand(port(), walk_request(kWen, 30, 20));
  EXPECT_TRUE(eventually([&] { return whereabouts(kWen).stranded(); }));

  v1::Request unblock;
  unblock.mutable_order()->mutable_unblock_ground()->set_name("fence");
  demand(port(), unblock);
  demand(port(), walk_request(kWen, 30, 20));
  EXPECT_TRUE(eventually([&] { return whereabouts(kWen).position().x() > 29; }));
}

TEST_F(SlowClusterRequests, TheClockIsSetInBothDistricts) {
  demand(port(), clock_request(3, "21:00"));
  for (const std::uint32_t npc : {kWen, kEve}) {
    SCOPED_TRACE(npc);
    EXPECT_TRUE(eventually([&] { return whereabouts(npc).activity() == "dance"; }));
    const v1::Calendar now = explain(std::to_string(npc)).now();
    EXPECT_EQ(now.day(), 3);
    EXPECT_GE(now.second(), 21 * 3600);
  }
}

TEST_F(SlowClusterRequests, APauseAndAStepHoldInBothDistricts) {
  demand(port(), pause_request(true));
  const double west_s = second_for("Wen");
  const double east_s = second_for("Eve");
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_EQ(second_for("Wen"), west_s);
  EXPECT_EQ(second_for("Eve"), east_s);

  v1::Request step;
  step.mutable_step()->set_ticks(40);
  demand(port(), step);
  const double stepped_s = 40 * kGameSecondsPerTick;
  // Districts may have stopped a few ticks apart, and this brings them to the same tick.
  EXPECT_NEAR(second_for("Wen"), west_s + stepped_s, stepped_s / 4);
  EXPECT_NEAR(second_for("Eve"), east_s + stepped_s, stepped_s / 4);

  demand(port(), pause_request(false));
  EXPECT_TRUE(eventually([&] {
    return second_for("Wen") > west_s + 1.5 * stepped_s &&
           second_for("Eve") > east_s + 1.5 * stepped_s;
  }));
}

TEST_F(SlowClusterRequests, QuestionsAreAnsweredForTheWholeTown) {
  EXPECT_EQ(explain("Wen").schedule(), "westerner");
  EXPECT_EQ(explain("Eve").schedule(), "easterner");
  EXPECT_EQ(Commander(port()).ids_in_role("local"), (NpcIds{kWen, kEve}));

  v1::Request density;
  density.mutable_density();
  EXPECT_TRUE(eventually([&] {
    const v1::Density grid = demand(port(), density).density();
    return std::accumulate(grid.counts().begin(), grid.counts().end(), 0U) == kBorderTownPeople;
  }));
  v1::Request status;
  status.mutable_status();
  EXPECT_TRUE(
      eventually([&] { return demand(port(), status).status().npcs() == kBorderTownPeople; }));
}

TEST_F(SlowClusterRequests, AReloadAndAnOrderForNobodyAreRefused) {
  v1::Request reload;
  reload.mutable_reload();
  EXPECT_EQ(ask(port(), reload).refusal().reason(), v1::REFUSAL_REASON_NOT_NOW);
  EXPECT_EQ(ask(port(), hold_request(9999)).refusal().reason(), v1::REFUSAL_REASON_NOT_FOUND);
}

}  // namespace
}  // namespace townsfolk::bench
