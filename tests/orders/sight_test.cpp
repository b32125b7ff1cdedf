// Sight on a level with heights.
#include "server/sim/spatial/line_of_sight.h"
#include "tests/orders/orders.h"
#include "tests/support/obj_text.h"

namespace townsfolk::sim::orders {
namespace {

// The merchant has a counter to the west, a thin wall to the east and a floor overhead.
class InAShop : public testing::Test {
 protected:
  bool may_talk_from(glm::vec3 position) {
    scene.tick({proto::PlaceAvatar{.avatar = ++avatar, .position = position}});
    return scene.order(interact(avatar, 0, v1::INTERACTION_KIND_GREET)).refusal == Refusal::kNone;
  }
  bool is_seen(glm::vec3 position, SightLimits limits = {}) const {
    const nav::Mesh& mesh = *scene.town.world().mesh;
    return has_line_of_sight(mesh, mesh.nearest(glm::vec2(11.2F, 10), 0).value(), position, limits);
  }

  proto::AvatarId avatar = 0;
  Scene scene{world_from(R"(
map: {file: shop.obj}
greeting: {range: 0}
places: [{name: till, at: [11.2, 10]}]
people: [{role: merchant, schedule: [{at: 0:00, go: till, do: idle}]}])",
                         {{"shop.obj", test::obj_floor({0, 0, 0}, {20, 0, 20}) +
                                           test::obj_box({10, 0, 7}, {10.6F, 1, 13}) +
                                           test::obj_wall({12.5F, 0, 7}, {12.5F, 1.9F, 13}) +
                                           test::obj_floor({8, 1.9F, 7}, {14, 1.9F, 13})}})};
};

TEST_F(InAShop, APlayerTalksOverTheCounterAndNotThroughAWallOrAFloor) {
  EXPECT_FALSE(may_talk_from({12.7F, 0, 10}));
  EXPECT_FALSE(may_talk_from({11.2F, 1.9F, 11}));
  EXPECT_TRUE(may_talk_from({9.4F, 0, 10}));
}

TEST_F(InAShop, SightPassesOverWhatIsLowerThanTheEyes) {
  EXPECT_TRUE(is_seen({2, 0, 10}));
  EXPECT_FALSE(is_seen({2, 0, 10}, {.eye_height_m = 0.4F}));
  EXPECT_TRUE(is_seen({11.2F, 0, 18}, {.eye_height_m = 0.4F}));
  EXPECT_FALSE(is_seen({18, 0, 10}));
  EXPECT_FALSE(is_seen({9, 1.9F, 10}));
  // Something on the counter is close under the ceiling.
  EXPECT_TRUE(is_seen({10.3F, 1, 10}));
}

TEST(AHall, HasItsPeopleAndItsScatteredPlacesUnderTheRoof) {
  Scene scene(world_from(
      R"(
map: {file: hall.obj, scale: 2, up: y, baked: false, slope: 30, step: 0.3, headroom: 2}
places: [{name: bar, at: [5, 0.2]}, {tags: [table], count: 4}]
people:
  - {role: host, schedule: [{at: 0:00, go: bar, do: idle}]}
  - {role: guest, count: 4, home: table, schedule: [{at: 0:00, go: home, do: idle}]})",
      {{"hall.obj", test::obj_floor({0, 0, 0}, {8, 0, 5}) + test::obj_box({0, 0, 0}, {8, 1.5F, 5}) +
                        test::obj_floor({-1, 1.6F, -1}, {9, 1.6F, 6})}}));
  scene.run_ticks(2);
  EXPECT_GT(scene.town.world().mesh->bounds().high.x, 15);
  ASSERT_EQ(scene.town.truth().size(), 5);
  for (const proto::TrueNpc& npc : scene.town.truth()) EXPECT_EQ(npc.position.y, 0);
}

}  // namespace
}  // namespace townsfolk::sim::orders
