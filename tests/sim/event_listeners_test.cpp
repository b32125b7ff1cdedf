#include "server/sim/behaviour/event_listeners.h"

#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <vector>

#include "base/random.h"

namespace townsfolk::sim {
namespace {

TEST(EventListeners, ABurstReachesWhomAPlainSearchWouldAtACostThatFollowsWhatIsHeard) {
  constexpr std::size_t kRoom = 8;
  Random random(1, 0, 0);
  std::vector<Spot> npcs(1000);
  // Whole metres put many on the lines between squares.
  for (std::uint32_t index = 0; index < npcs.size(); ++index)
    npcs[index] = {glm::vec3(random.below(200), 0, random.below(200)) - 64.0F, Slot(index)};
  for (const float radius_m : {0.0F, 10.0F, 100.0F, 1e30F}) {
    EventListeners listeners([&](glm::vec2 centre, float reach_m, std::vector<Spot>& found) {
      found = npcs;
      std::erase_if(found, [&](const Spot& spot) {
        return std::abs(spot.position.x - centre.x) > reach_m ||
               std::abs(spot.position.z - centre.y) > reach_m;
      });
    });
    std::vector<std::vector<Slot>> heard(npcs.size());
    std::vector<std::vector<Slot>> expected(npcs.size());
    for (const Spot& emitter : npcs) {
      listeners.offer_within(emitter.position, radius_m, [&](Slot npc) {
        heard[npc].push_back(emitter.slot);
        return heard[npc].size() < kRoom;
      });
      for (const Spot& npc : npcs) {
        if (glm::distance(npc.position, emitter.position) <= radius_m &&
            expected[npc.slot].size() < kRoom)
          expected[npc.slot].push_back(emitter.slot);
      }
    }
    EXPECT_TRUE(heard == expected) << radius_m;
  }
}

}  // namespace
}  // namespace townsfolk::sim
