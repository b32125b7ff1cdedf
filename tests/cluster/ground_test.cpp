#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/changing/walled_town.h"
#include "tests/cluster/federation.h"
#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"

// The east district takes each NPC over on its way to the wall, as it is bound for a place there.
namespace townsfolk::sim {
namespace {

TEST(GroundInDistricts, AGateThatOneDistrictForcesHoldsInTheOtherAndAfterARestart) {
  Federation town(world_from(kWalledTown + kGuardAndFarmers + kGateInArch, wall_with({kArch})), 2);
  town.order(0, orders::set_gate("arch", true));
  town.order(0, orders::set_town("curfew", false));
  town.run(20);
  town.districts[1] =
      std::make_unique<Simulation>(town.world, town.options_of(1), save_of(*town.districts[1]));
  town.run(1200);
  EXPECT_EQ(town.explain(0).status, "idle at east");
  for (proto::NpcId npc = 1; npc < 5; ++npc) {
    EXPECT_EQ(town.district_of(npc), 1U);
    EXPECT_LT(town.explain(npc).position.x, 21);
    EXPECT_THAT(town.explain(npc).status, testing::HasSubstr("the gate arch is shut"));
  }

  town.order(0, orders::set_gate("arch", {}));
  town.run(1200);
  for (proto::NpcId npc = 0; npc < 5; ++npc) {
    EXPECT_EQ(town.district_of(npc), 1U);
    EXPECT_EQ(town.explain(npc).status, "idle at east");
  }
}

TEST(GroundInDistricts, BodiesKeepTheirSizesOverABorder) {
  Federation town(world_from(kWalledTown + kThreeSizes, wall_with({kCrack, kDoor, kArch})), 2);
  std::map<proto::NpcId, float> left_wall_at_z;
  town.after_tick = [&] {
    for (proto::NpcId npc = 0; npc < 3; ++npc) {
      const glm::vec3 at = town.explain(npc).position;
      if (at.x > 21.5F && at.x < 22) left_wall_at_z[npc] = at.z;
    }
  };
  town.run(1300);
  EXPECT_NEAR(left_wall_at_z.at(0), 4.2, 0.051);
  EXPECT_NEAR(left_wall_at_z.at(1), 10, 0.151);
  EXPECT_NEAR(left_wall_at_z.at(2), 16, 1.001);
  for (proto::NpcId npc = 0; npc < 3; ++npc) {
    EXPECT_EQ(town.district_of(npc), 1U);
    EXPECT_EQ(town.explain(npc).status, "idle at east");
  }
}

}  // namespace
}  // namespace townsfolk::sim
