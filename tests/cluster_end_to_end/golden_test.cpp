// What each release left in JetStream, and every later release must open. golden/README.md says how
// to add more.
#include <fstream>

#include "tests/cluster_end_to_end/border_town.h"
#include "tests/support/files.h"

namespace townsfolk::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kGoldenClusters = "tests/cluster_end_to_end/golden";

using SlowClusterGolden = BorderTown;

TEST_F(SlowClusterGolden, CheckpointsAndTheLogOpenWithEveryoneAsTheyWere) {
  int opened = 0;
  for (const auto& golden : fs::directory_iterator(kGoldenClusters)) {
    if (!golden.is_directory() || golden.path().string().ends_with("-rich")) continue;
    SCOPED_TRACE(golden.path());
    cluster.nats().stop(SIGTERM);
    cluster.nats().replace_streams(golden.path() / "streams");
    std::ofstream(cluster.world_file()) << test::read_file(golden.path() / "world.yaml");
    cluster.nats().start_again();
    cluster.start(2, 1);

    const v1::Explanation visitor = explain("visitor");
    expect_each_once(take_census(cluster, {kWen, kEve, visitor.npc_id()}));
    const v1::Explanation wen = explain("Wen");
    EXPECT_EQ(wen.now().day(), 3);
    EXPECT_EQ(wen.schedule(), "westerner");
    EXPECT_GT(wen.position().x(), 110);
    EXPECT_TRUE(wen.has_mind());
    EXPECT_TRUE(whereabouts(kWen).held());
    for (RunningServer* node : cluster.gateways()) Cluster::end(*node, SIGKILL);
    for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGKILL);
    ++opened;
  }
  EXPECT_GT(opened, 0);
}

// The clock is in the checkpoints. The spawn, the removal and Wen's crossing are only in the log.
TEST_F(SlowClusterGolden, DISABLED_WriteThisFormat) {
  const std::string world = std::string(kBorderTownWorld) + "minds: {roles: {local: {}}}\n";
  std::ofstream(cluster.world_file()) << world;
  cluster.start(2, 1);
  demand(port(), clock_request(3, "15:00"));
  for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGTERM);
  cluster.start(2, 1);
  ASSERT_TRUE(
      eventually([&] { return cluster.sum_over_servers("townsfolk_checkpoints_total") == 2; }));
  v1::Request spawn = spawn_request(0, "visitor");
  spawn.mutable_order()->mutable_spawn_npc()->set_name("visitor");
  demand(port(), spawn);
  v1::Request removal;
  removal.mutable_order()->mutable_remove_npc()->set_npc_id(kGus);
  demand(port(), removal);
  demand(port(), hold_request(kWen));
  demand(port(), walk_request(kWen, 130, 40));
  ASSERT_TRUE(eventually([&] { return whereabouts(kWen).position().x() > 129; }));
  for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGKILL);
  cluster.nats().stop(SIGTERM);

  const fs::path golden = fs::path(kGoldenClusters) / "new";
  ASSERT_TRUE(fs::create_directories(golden));
  fs::copy(cluster.nats().streams(), golden / "streams", fs::copy_options::recursive);
  std::ofstream(golden / "world.yaml") << world;
}

}  // namespace
}  // namespace townsfolk::bench
