#include "server/sim/modules/minds/bystanders.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <vector>

#include "base/random.h"

namespace townsfolk::sim {
namespace {

TEST(Bystanders, GiveAllWhoAreInTheSquareAndNobodyWhoWasRemoved) {
  Random random(3, 0, 0);
  const auto anywhere = [&] {
    return glm::vec3(random.between(-22, 62), 0, random.between(8, 52));
  };
  Bystanders bystanders({-20, 10, 60, 50});
  std::size_t found_in_all = 0;
  for (const std::uint32_t count : {0, 5, 2000}) {
    std::vector<Bystanders::Spot> spots;
    spots.reserve(count);
    for (std::uint32_t npc = 0; npc < count; ++npc) spots.push_back({anywhere(), npc});
    bystanders.rebuild(spots);
    for (; spots.size() > count / 2; spots.pop_back()) bystanders.remove(spots.back());
    for (int look = 0; look < 50; ++look) {
      const glm::vec3 centre = anywhere();
      const float reach_m = random.between(0, 12);
      const auto is_near = [&](const Bystanders::Spot& spot) {
        return std::hypot(spot.at.x - centre.x, spot.at.y, spot.at.z - centre.z) <= reach_m;
      };
      std::multiset<std::uint32_t> expected;
      std::multiset<std::uint32_t> found;
      for (const Bystanders::Spot& spot : spots) {
        if (is_near(spot)) expected.insert(spot.npc);
      }
      bystanders.for_each_near(centre, reach_m, [&](const Bystanders::Spot& spot) {
        if (is_near(spot)) found.insert(spot.npc);
      });
      ASSERT_EQ(found, expected);
      found_in_all += found.size();
    }
  }
  EXPECT_GT(found_in_all, 1000U);
}

}  // namespace
}  // namespace townsfolk::sim
