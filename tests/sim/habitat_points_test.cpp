#include <gmock/gmock.h>

#include <array>

#include "server/world/rules/life_rules.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

TEST(Habitats, RandomPointsCoverTheGroundEvenly) {
  const auto world = world_from(R"(
map: {size: [30, 30]}
habitats: [{name: field, medium: ground, at: [15, 15], size: [10, 10]}]
species: [{name: hare, lives_in: ground, count: 1, lifespan: 3d}])");
  std::array<int, 100> by_square_metre{};
  Random random(1, 0, 0);
  for (int draw = 0; draw < 20'000; ++draw) {
    const glm::ivec3 at(world->life->habitats[0].random_point(*world->mesh, random).position);
    ++by_square_metre.at(std::min(at.z - 10, 9) * 10 + std::min(at.x - 10, 9));
  }
  EXPECT_THAT(by_square_metre, testing::Each(testing::AllOf(testing::Gt(140), testing::Lt(260))));
}

}  // namespace
}  // namespace townsfolk::sim
