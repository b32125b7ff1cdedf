// The copies that are kept before a change of world. rich_golden_test.cpp compares a whole town
// after a restore.
#include <absl/strings/str_replace.h>

#include <fstream>

#include "tests/cluster_end_to_end/joining.h"
#include "tests/support/files.h"

namespace townsfolk::bench {
namespace {

class SlowClusterBackups : public BorderTown {
 protected:
  void write_world(int visitors) {
    std::ofstream(cluster.world_file()) << absl::StrReplaceAll(
        std::string(kBorderTownWorld), {{"count: 0", "count: " + std::to_string(visitors)}});
  }

  void start(const Flags& flags) {
    cluster.add_server(flags);
    cluster.add_gateway();
    cluster.await_steady();
  }

  void stop() {
    for (RunningServer* node : cluster.gateways()) Cluster::end(*node, SIGKILL);
    for (RunningServer* node : cluster.servers()) EXPECT_EQ(Cluster::end(*node, SIGTERM), 0);
  }

  std::string refusal_of_restore(const char* number) {
    return log_of_refusal(serve_line({cluster.world_file(), "--nats", cluster.nats().url(),
                                      "--districts", "2x1", "--restore-backup", number}),
                          1);
  }

  void expect_visitors(int count) {
    expect_each_once(take_census(cluster, first_ids(kBorderTownPeople + count)));
  }
};

TEST_F(SlowClusterBackups, TheLastThreeAreKeptAndARestoreCanBeUndone) {
  for (int visitors = 5; visitors >= 1; --visitors) {
    stop();
    write_world(visitors);
    start({"--change-world"});
    demand(port(), clock_request(10 - visitors, "12:00"));
  }
  EXPECT_THAT(cluster.servers().at(0)->process().errors(), ::testing::HasSubstr("backup 4 has"));
  write_world(4);
  EXPECT_THAT(refusal_of_restore("2"), ::testing::HasSubstr("stop all its servers"));
  stop();
  EXPECT_THAT(refusal_of_restore("1"), ::testing::HasSubstr("no backup 1"));
  EXPECT_THAT(refusal_of_restore("3"), ::testing::HasSubstr("other files"));

  start({"--restore-backup", "2"});
  EXPECT_THAT(cluster.servers().at(0)->process().errors(),
              ::testing::HasSubstr("backup 5 has the town before backup 2 was restored"));
  expect_visitors(4);
  EXPECT_EQ(explain("Eve").now().day(), 6);

  // The flag does nothing at a later start.
  demand(port(), clock_request(20, "12:00"));
  stop();
  start({"--restore-backup", "2"});
  EXPECT_EQ(explain("Eve").now().day(), 20);

  stop();
  write_world(1);
  start({"--restore-backup", "5"});
  expect_visitors(1);
  EXPECT_EQ(explain("Eve").now().day(), 9);
}

TEST_F(SlowClusterBackups, AChangedWorldIsStoredWithNoChangeToItsText) {
  const std::string name = "Eve,\u00a0the Elder";
  stop();
  std::ofstream(cluster.world_file())
      << absl::StrReplaceAll(std::string(kBorderTownWorld), {{"Eve", '"' + name + '"'}});
  start({"--change-world"});
  stop();
  start({});
  EXPECT_EQ(explain(name).name(), name);
}

TEST_F(SlowClusterBackups, TheWorldIsNotChangedUnderAHolderThatIsNotHeard) {
  const NatsServer nats(
      "authorization {users: [{user: town, password: word, "
      "permissions: {publish: {deny: 'townsfolk.pulse'}}}]}\n");
  const Flags line{cluster.world_file(), "--nats", "town:word@" + nats.address(), "--change-world"};
  const RunningServer holder(line);
  ASSERT_TRUE(eventually([&] { return metric_of(holder, "townsfolk_checkpoints_total") > 0; }));
  write_world(1);
  EXPECT_THAT(log_of_refusal(serve_line(line), 1), ::testing::HasSubstr("still has a holder"));
}

TEST_F(SlowClusterBackups, AChangeSurvivesAPowerCutThatTakesItFromTheBlobStream) {
  const test::ScratchFolder folder;
  const std::filesystem::path blobs = cluster.nats().streams() / "townsfolk-blob";
  write_world(5);
  start({});
  stop();
  cluster.nats().stop(SIGTERM);
  copy(blobs, folder.path(), std::filesystem::copy_options::recursive);
  cluster.nats().start_again();
  write_world(2);
  start({"--change-world"});
  stop();

  cluster.nats().stop(SIGTERM);
  remove_all(blobs);
  copy(folder.path(), blobs, std::filesystem::copy_options::recursive);
  cluster.nats().start_again();
  start({});
  expect_visitors(2);
  stop();
  write_world(5);
  start({"--restore-backup", "1"});
  expect_visitors(5);
}

}  // namespace
}  // namespace townsfolk::bench
