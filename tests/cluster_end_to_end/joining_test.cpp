// Which processes may join a cluster, and how the others are refused.
#include "tests/cluster_end_to_end/joining.h"

#include "tests/support/files.h"

namespace townsfolk::bench {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class SlowClusterJoining : public BorderTown {
 protected:
  Flags serve_with(const Flags& flags) {
    return serve_line(joined({cluster.world_file(), "--nats", cluster.nats().url()}, flags));
  }

  test::ScratchFolder folder;
};

TEST_F(SlowClusterJoining, FlagsForOneProcessAndValuesOutOfRangeAreBadUsage) {
  for (const Flags& flags : std::vector<Flags>{{"--state", folder.path() / "state"},
                                               {"--record", folder.path() / "recording"},
                                               {"--watch"},
                                               {"--lease", "500ms"},
                                               {"--lease", "6min"},
                                               {"--districts", "2"},
                                               {"--districts", "0x1"}}) {
    SCOPED_TRACE(flags.back());
    EXPECT_THAT(log_of_refusal(serve_with(flags), 2), HasSubstr(flags.front()));
  }
  EXPECT_THAT(log_of_refusal(gateway_line({}), 2), HasSubstr("--nats"));
}

TEST_F(SlowClusterJoining, ReplicasAreRefusedOnAnOldNats) {
  if (!cluster.nats().is_older_than(2, 10)) GTEST_SKIP() << "this NATS is 2.10 or later";
  EXPECT_THAT(log_of_refusal(serve_with({"--replicas", "3"}), 1), HasSubstr("2.10"));
}

TEST_F(SlowClusterJoining, AnotherWorldOrOtherDistrictsNeedAClusterOfTheirOwn) {
  cluster.add_server({});
  const std::string url = cluster.nats().url();
  const std::string other_world = folder.write(
      "other.yaml", std::string(kBorderTownWorld) + "  - {role: local, schedule: easterner}\n");
  const Flags other{other_world, "--nats", url, "--districts", "2x1"};
  EXPECT_THAT(log_of_refusal(serve_line(other), 1), HasSubstr("--cluster"));
  EXPECT_THAT(log_of_refusal(serve_with({"--districts", "1x1"}), 1), HasSubstr("--cluster"));

  const RunningServer other_server(joined(other, {"--cluster", "other", "--lease", "2s"}));
  const RunningServer other_gateway(RunningServer::Command::kGateway,
                                    {"--nats", url, "--cluster", "other"});
  cluster.add_gateway();
  Audience watchers({kOverBorderTown, kOverBorderTown}, {port(), other_gateway.game_port()});
  ASSERT_TRUE(watchers.verifies_clean_within(kClusterPatienceS));
  EXPECT_EQ(watchers.npcs_in_view(0).size(), kBorderTownPeople);
  EXPECT_EQ(watchers.npcs_in_view(1).size(), kBorderTownPeople + 1);
}

TEST_F(SlowClusterJoining, AServerAndAGatewayWaitForNats) {
  cluster.nats().stop(SIGTERM);
  Process server(serve_with({"--lease", "2s"}));
  Process gateway(gateway_line({"--nats", cluster.nats().url()}));
  std::this_thread::sleep_for(std::chrono::seconds(3));
  for (Process* node : {&server, &gateway}) {
    ASSERT_FALSE(node->has_ended()) << node->errors();
    EXPECT_THAT(node->errors(), Not(HasSubstr("ready:")));
  }
  cluster.nats().start_again();
  for (const Process* node : {&server, &gateway}) {
    EXPECT_TRUE(eventually([&] { return node->errors().find("ready:") != std::string::npos; }))
        << node->errors();
  }
}

}  // namespace
}  // namespace townsfolk::bench
