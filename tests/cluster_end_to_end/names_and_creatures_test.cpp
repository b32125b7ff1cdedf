// Names that must be unique over all districts, and creatures, which all live in the first.
#include <future>

#include "tests/cluster_end_to_end/border_town.h"

namespace townsfolk::bench {
namespace {

using SlowClusterNames = BorderTown;

v1::Request named_spawn_request(const std::string& name, float x_m) {
  v1::Request request = spawn_request(0, "Eve");
  request.mutable_order()->mutable_spawn_npc()->set_name(name);
  set_point(*request.mutable_order()->mutable_spawn_npc()->mutable_position(), x_m, 20);
  return request;
}

v1::Request removal_request(std::uint32_t npc_id) {
  v1::Request request;
  request.mutable_order()->mutable_remove_npc()->set_npc_id(npc_id);
  return request;
}

TEST_F(SlowClusterNames, ANameIsGivenOnceOverAllDistrictsAndGateways) {
  cluster.start(2, 2);
  const auto refusal = [&](const std::string& name, float x_m) {
    return ask(port(), named_spawn_request(name, x_m)).refusal().detail();
  };
  EXPECT_THAT(refusal("eve", 20), testing::StartsWith("NPC 1 already has the name 'Eve'"));
  EXPECT_THAT(refusal("Wen", 140), testing::StartsWith("NPC 0 already has the name 'Wen'"));

  auto west = std::async(std::launch::async, ask, cluster.gateway_ports().at(1),
                         named_spawn_request("Bo", 20));
  const v1::Answer east = ask(port(), named_spawn_request("Bo", 140));
  EXPECT_NE(west.get().has_done(), east.has_done());

  // This NPC is handed to the east at once, and its name is in use during the whole hand-over.
  const std::uint32_t cy = demand(port(), named_spawn_request("Cy", 140)).done().npcs(0).npc_id();
  for (int again = 0; again < 10; ++again)
    EXPECT_THAT(refusal("Cy", 20), testing::HasSubstr("already has"));
  demand(port(), removal_request(cy));
  EXPECT_EQ(refusal("Cy", 20), "");
}

TEST(SlowClusterCreatures, OneInTheEastIsFoundHeldMovedAndRemovedForGood) {
  Cluster cluster({.world = std::string(kBorderTownWorld) +
                            "habitats: [{name: sky, medium: air, at: [130, 50], radius: 10}]\n"
                            "species: [{name: pigeon, lives_in: sky, count: 4, lifespan: 100d}]\n",
                   .lease_s = kShortLeaseS});
  cluster.start(3, 1);
  const std::uint16_t port = cluster.gateway_ports().at(0);
  v1::Request find;
  find.mutable_order()->mutable_find_npcs()->set_role("pigeon");
  const v1::Done flock = insist(port, find).done();
  ASSERT_EQ(flock.npcs_size(), 4);
  const std::uint32_t pigeon = flock.npcs(0).npc_id();

  demand(port, hold_request(pigeon));
  demand(port, walk_request(pigeon, 135, 50));
  v1::Request find_it;
  find_it.mutable_order()->mutable_find_npcs()->add_npc_ids(pigeon);
  EXPECT_TRUE(wait_until(
      [&] {
        const v1::Whereabouts found = insist(port, find_it).done().npcs().at(0);
        return found.held() && !found.walking() && std::abs(found.position().x() - 135) < 0.2F;
      },
      kClusterPatienceS));

  demand(port, removal_request(pigeon));
  Cluster::end(cluster.holder(0), SIGKILL);
  EXPECT_EQ(insist(port, find).done().npcs_size(), 3);
}

}  // namespace
}  // namespace townsfolk::bench
