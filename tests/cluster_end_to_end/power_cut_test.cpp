// After a power cut under NATS, each stream may have lost a different part of its end.
#include <map>

#include "tests/cluster_end_to_end/joining.h"
#include "tests/support/files.h"

namespace townsfolk::bench {
namespace {

constexpr std::array<const char*, 3> kStreamFolders = {"townsfolk-lease", "townsfolk-blob",
                                                       "townsfolk-log"};
// Each bit marks one stream that is restored from the earlier moment.
constexpr int kEarlyLog = 4;

class SlowClusterPowerCut : public BorderTown, public ::testing::WithParamInterface<int> {
 protected:
  void start_servers() {
    for (int added = 0; added < 2; ++added)
      cluster.add_server({"--hold", "1", "--save-every", "1s"});
    if (cluster.gateways().empty()) cluster.add_gateway();
    cluster.await_steady();
  }

  void await_two_more_checkpoints() {
    const auto count = [](const RunningServer* node) {
      return metric_of(*node, "townsfolk_checkpoints_total");
    };
    std::map<const RunningServer*, double> before;
    for (const RunningServer* node : cluster.servers()) before[node] = count(node);
    cluster.await("two more checkpoints are kept", [&] {
      return std::ranges::all_of(
          before, [&](const auto& one) { return count(one.first) >= one.second + 2; });
    });
  }

  // Puts the NPC on the other side of the border, and waits until it is handed over.
  void cross(std::uint32_t npc_id) {
    const double before = cluster.sum_over_servers(kCrossingsSeries);
    insist(port(), hold_request(npc_id));
    v1::Request request =
        walk_request(npc_id, whereabouts(npc_id).position().x() < 80 ? 150 : 10, 40);
    request.mutable_order()->mutable_move_held_npc()->set_teleport(true);
    insist(port(), request);
    cluster.await("it has crossed",
                  [&] { return cluster.sum_over_servers(kCrossingsSeries) > before; });
  }

  void stop_nats_and_copy_to(const char* moment) {
    cluster.nats().stop(SIGTERM);
    create_directories(cluster.nats().streams());
    copy(cluster.nats().streams(), folder.path() / moment,
         std::filesystem::copy_options::recursive);
  }

  // A change of holders, hand-overs, a spawn and several checkpoints happen between the two
  // moments.
  void live_through_two_moments() {
    start_servers();
    await_two_more_checkpoints();
    everyone.insert(spawn_visitor());
    cross(kWen);
    stop_nats_and_copy_to("early");
    cluster.nats().start_again();
    await_two_more_checkpoints();
    for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGTERM);
    start_servers();
    cross(kEve);
    const std::uint32_t late_visitor = spawn_visitor();
    if ((GetParam() & kEarlyLog) == 0) everyone.insert(late_visitor);
    await_two_more_checkpoints();
    stop_nats_and_copy_to("late");
  }

  // The first moment is before any server of this release has run.
  void live_through_the_first_seconds() {
    stop_nats_and_copy_to("early");
    cluster.nats().start_again();
    start_servers();
    cross(kWen);
    const std::uint32_t visitor = spawn_visitor();
    if ((GetParam() & kEarlyLog) == 0) everyone.insert(visitor);
    cross(kWen);
    await_two_more_checkpoints();
    stop_nats_and_copy_to("late");
  }

  void kill_every_node() {
    for (RunningServer* node : cluster.gateways()) Cluster::end(*node, SIGKILL);
    for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGKILL);
  }

  void start_nats_with_mixed_streams() {
    create_directory(folder.path() / "mixed");
    for (std::size_t index = 0; index < kStreamFolders.size(); ++index) {
      const char* moment = (GetParam() >> index & 1) != 0 ? "early" : "late";
      if (!exists(folder.path() / moment / kStreamFolders[index])) continue;
      copy(folder.path() / moment / kStreamFolders[index],
           folder.path() / "mixed" / kStreamFolders[index],
           std::filesystem::copy_options::recursive);
    }
    cluster.nats().replace_streams(folder.path() / "mixed");
    cluster.nats().start_again();
  }

  // The town must also survive a hand-over and another takeover.
  void expect_sound_town() {
    expect_each_once(take_census(cluster, everyone));
    cross(kWen);
    for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGKILL);
    start_servers();
    expect_each_once(take_census(cluster, everyone));
  }

  test::ScratchFolder folder;
  NpcIds everyone = first_ids(kBorderTownPeople);
};

std::string early_streams(const ::testing::TestParamInfo<int>& info) {
  return std::string("Early") + ((info.param & 1) != 0 ? "Lease" : "") +
         ((info.param & 2) != 0 ? "Blob" : "") + ((info.param & kEarlyLog) != 0 ? "Log" : "");
}

TEST_P(SlowClusterPowerCut, OfEveryMachineLeavesEachNpcOnce) {
  live_through_two_moments();
  kill_every_node();
  start_nats_with_mixed_streams();
  start_servers();
  expect_sound_town();
}

TEST_P(SlowClusterPowerCut, OfNatsAloneLeavesEachNpcOnce) {
  live_through_two_moments();
  start_nats_with_mixed_streams();
  // Only a holder whose state agrees with the store takes a checkpoint.
  await_two_more_checkpoints();
  cluster.await_steady();
  expect_sound_town();
}

TEST_P(SlowClusterPowerCut, JustAfterTheFoundingLeavesEachNpcOnce) {
  live_through_the_first_seconds();
  kill_every_node();
  start_nats_with_mixed_streams();
  start_servers();
  expect_each_once(take_census(cluster, everyone));
  cross(kWen);
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowClusterPowerCut, ::testing::Range(1, 8), early_streams);

}  // namespace
}  // namespace townsfolk::bench
