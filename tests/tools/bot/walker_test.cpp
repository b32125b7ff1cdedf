#include "tools/bot/walker.h"

#include <glm/geometric.hpp>

#include "tests/server/stream/rig.h"
#include "tools/bot/tally.h"

namespace townsfolk::bot {
namespace {

TEST(Walker, KeepsToTheStreetRoundACornerAndWalksOnAfterItsLeaderHasGone) {
  test::Rig rig;
  rig.add(0, {100, 0, 100}, {1.3F, 0, 0});
  test::Guest& guest = rig.join(80, 80);
  Walker walker({80, 0, 80});
  float walked_m = 0;
  float furthest_z = 0;
  for (int step = 0; step < 300; ++step) {
    if (step == 30) rig.npcs[0].velocity = {0, 0, 1.3F};
    if (step == 60) rig.remove(0);
    walker.step(guest.replica(), rig.tick(), 0.2F);
    guest.client.move(walker.pose(), 50);
    rig.run(4);
    if (step < 12) continue;
    const glm::vec3 at = walker.pose().position;
    EXPECT_TRUE(std::abs(at.z - 100) < 0.25F || std::abs(at.x - 108) < 0.25F)
        << at.x << " " << at.z;
    walked_m += glm::length(walker.pose().velocity_m_s) * 0.2F;
    furthest_z = std::max(furthest_z, at.z);
  }
  EXPECT_GT(furthest_z, 107);
  EXPECT_GT(walked_m, 70);
}

TEST(Walker, KnowsWhenThereIsNobodyToFollow) {
  Walker walker({80, 0, 80});
  for (int step = 0; step < 10; ++step) walker.step({}, step, 0.2F);
  EXPECT_NEAR(walker.stranded_s(), 2, 1e-3);
}

TEST(Durations, GivesQuantiles) {
  Durations durations;
  EXPECT_EQ(durations.quantile_ms(0.5), 0);
  for (int ms = 1; ms <= 100; ++ms) durations.add_us(ms * 1000);
  EXPECT_EQ(durations.quantile_ms(0.5), 50);
  EXPECT_EQ(durations.quantile_ms(0.99), 99);
  EXPECT_EQ(durations.quantile_ms(1), 100);
}

}  // namespace
}  // namespace townsfolk::bot
