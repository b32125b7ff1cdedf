// Servers that start and stop cleanly.
#include <absl/strings/str_replace.h>

#include <fstream>

#include "tests/cluster_end_to_end/border_town.h"
#include "tests/cluster_end_to_end/joining.h"

namespace townsfolk::bench {
namespace {

using SlowClusterLeases = BorderTown;

double districts_held_by(const RunningServer& server) {
  return metric_of(server, "townsfolk_districts_held");
}

TEST_F(SlowClusterLeases, OneServerTakesBothDistrictsAndGivesOneUpToASecond) {
  const RunningServer& first = cluster.add_server({});
  cluster.add_gateway();
  cluster.await_steady();
  EXPECT_EQ(districts_held_by(first), 2);
  Audience watcher({kOverBorderTown}, {port()});
  watcher.await_views();

  RunningServer& second = cluster.add_server({});
  ASSERT_TRUE(
      eventually([&] { return districts_held_by(first) == 1 && districts_held_by(second) == 1; }));
  cluster.await_steady();
  EXPECT_EQ(metric_of(first, "townsfolk_leases_total{event=\"released\"}"), 1);
  EXPECT_EQ(cluster.sum_over_servers(kFencedSeries), 0);
  expect_each_once(take_census(cluster, first_ids(kBorderTownPeople)));

  EXPECT_EQ(Cluster::end(second, SIGTERM), 0);
  EXPECT_TRUE(eventually([&] { return districts_held_by(first) == 2; }));
  EXPECT_TRUE(watcher.verifies_clean_within(kClusterPatienceS));
  EXPECT_EQ(watcher.totals().drops, 0);
  EXPECT_EQ(watcher.totals().vanishings, 0);
}

TEST_F(SlowClusterLeases, TheWholeClusterGoesOnFromWhereItWasStopped) {
  cluster.start(2, 1);
  demand(port(), clock_request(3, "15:00"));
  const std::uint32_t visitor = spawn_visitor();
  // Holds and walks are in no log, so only the last checkpoint can have this.
  demand(port(), hold_request(kEve));
  demand(port(), walk_request(kEve, 140, 30));
  ASSERT_TRUE(eventually([&] { return whereabouts(kEve).position().z() > 29.5; }));
  const double stopped_at_s = explain("Eve").now().second();

  for (RunningServer* node : cluster.gateways()) EXPECT_EQ(Cluster::end(*node, SIGTERM), 0);
  for (RunningServer* node : cluster.servers()) EXPECT_EQ(Cluster::end(*node, SIGTERM), 0);
  cluster.nats().stop(SIGTERM);
  cluster.nats().start_again();
  cluster.start(2, 1);

  const v1::Explanation eve = explain("Eve");
  EXPECT_EQ(eve.now().day(), 3);
  EXPECT_GE(eve.now().second(), stopped_at_s);
  EXPECT_NEAR(eve.position().z(), 30, 0.5);
  EXPECT_EQ(explain("Wen").now().day(), 3);
  expect_each_once(take_census(cluster, {kWen, kEve, kGus, visitor}));
}

TEST_F(SlowClusterLeases, AStoppedTownIsBroughtOverToAChangedWorldOnlyWhenAsked) {
  cluster.start(2, 1);
  demand(port(), clock_request(3, "15:00"));
  const std::uint32_t visitor = spawn_visitor();
  RunningServer& old_gateway = *cluster.gateways().front();
  std::ofstream(cluster.world_file()) << absl::StrReplaceAll(
      std::string(kBorderTownWorld), {{"48min", "24min"},
                                      {"  - {role: local, name: Wen, schedule: westerner}\n",
                                       "  - {role: newcomer, count: 20, schedule: easterner}\n"}});
  const Flags line = {cluster.world_file(), "--nats", cluster.nats().url(), "--districts", "2x1"};
  EXPECT_THAT(log_of_refusal(serve_line(joined(line, {"--change-world"})), 1),
              testing::HasSubstr("stop all"));
  for (RunningServer* node : cluster.servers()) EXPECT_EQ(Cluster::end(*node, SIGTERM), 0);
  EXPECT_THAT(log_of_refusal(serve_line(line), 1), testing::HasSubstr("--change-world"));

  cluster.add_server({"--hold", "1", "--change-world"});
  EXPECT_EQ(old_gateway.process().wait(kClusterPatienceS).status, 1);
  // A server that joins later needs no --change-world, and gives the NPCs the same ids.
  cluster.start(2, 1);
  NpcIds everyone = first_ids(kBorderTownPeople + 20);
  everyone.erase(kWen);
  everyone.insert(visitor);
  expect_each_once(take_census(cluster, everyone));
  const v1::Explanation eve = explain("Eve");
  EXPECT_EQ(eve.npc_id(), kEve);
  EXPECT_EQ(eve.now().day(), 3);
  EXPECT_NEAR(eve.now().second(), 16 * 3600, 3600);

  Cluster::end(cluster.holder(1), SIGKILL);
  cluster.await_steady();
  expect_each_once(take_census(cluster, everyone));
}

}  // namespace
}  // namespace townsfolk::bench
