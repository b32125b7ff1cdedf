#include <limits>

#include "server/sim/replication/replicator.h"
#include "tests/life/creature_worlds.h"

namespace townsfolk::sim {
namespace {

using proto::PropertyChange;
using testing::ElementsAre;
using testing::IsEmpty;
using Cause = Entities::Cause;

constexpr proto::PropertyId kTag = 0;
constexpr proto::PropertyId kWeight = 1;
constexpr proto::PropertyId kRaining = 2;
constexpr proto::NpcId kFish = proto::kFirstSpawnedId;

std::shared_ptr<const world::World> world_with_properties() {
  using enum proto::PropertyType;
  auto world = std::const_pointer_cast<world::World>(world_from(creature_world(pool(), minnows())));
  world->properties = {
      {"tag", kText}, {"weight", kNumber}, {"raining", kBool, proto::PropertyScope::kWorld}};
  return world;
}

// The shared columns and the replicator, with one creature that the readers already know.
class SharedEntities : public testing::Test {
 protected:
  SharedEntities() {
    entities.set_creature_transforms([](Slot /*slot*/) { return Transform{{15, -1, 20}}; });
    entities.add(slot, {.id = kFish}, Cause::kTownStarted);
    publish();
  }
  proto::Changes publish() { return replicator.finish_tick(++tick, {}); }

  std::shared_ptr<const world::World> world = world_with_properties();
  Roster roster{*world};
  nav::Crowd crowd{*world->router};
  Entities entities{*world, roster, crowd};
  Replicator replicator{*world, entities};
  Slot slot = entities.first_creature_slot();
  proto::Tick tick = 0;
};

TEST_F(SharedEntities, OnlyAChangedPropertyIsPublished) {
  ASSERT_TRUE(entities.set_property(slot, kTag, "red").ok());
  ASSERT_TRUE(entities.set_world_property(kRaining, true).ok());
  EXPECT_THAT(publish().properties, ElementsAre(PropertyChange{kFish, kTag, "red"},
                                                PropertyChange{proto::kNoNpc, kRaining, true}));
  ASSERT_TRUE(entities.set_property(slot, kTag, "red").ok());
  EXPECT_THAT(publish().properties, IsEmpty());
  ASSERT_TRUE(entities.set_property(slot, kTag, {}).ok());
  EXPECT_THAT(publish().properties, ElementsAre(PropertyChange{kFish, kTag, {}}));
}

TEST_F(SharedEntities, ShowingEveryoneRepeatsEachSetPropertyOnce) {
  ASSERT_TRUE(entities.set_world_property(kRaining, true).ok());
  ASSERT_TRUE(entities.set_property(slot, kTag, "red").ok());
  publish();
  ASSERT_TRUE(entities.set_property(slot, kWeight, 0.5).ok());
  replicator.show_everyone();
  const proto::Changes changes = publish();
  EXPECT_EQ(changes.appeared.size(), 1U);
  EXPECT_THAT(changes.properties,
              ElementsAre(PropertyChange{proto::kNoNpc, kRaining, true},
                          PropertyChange{kFish, kTag, "red"}, PropertyChange{kFish, kWeight, 0.5}));
}

TEST_F(SharedEntities, AValueThatBreaksTheDeclarationOrALimitIsRefused) {
  const std::string longest(proto::kPropertyTextBytesMax, 'x');
  ASSERT_TRUE(entities.set_property(slot, kTag, longest).ok());
  EXPECT_FALSE(entities.set_property(slot, kTag, longest + 'x').ok());
  EXPECT_FALSE(entities.set_property(slot, kTag, "\xff").ok());
  EXPECT_FALSE(entities.set_property(slot, kTag, 1.0).ok());
  EXPECT_FALSE(entities.set_property(slot, kWeight, std::numeric_limits<double>::infinity()).ok());
  EXPECT_FALSE(entities.set_property(slot, kRaining, true).ok());
  EXPECT_FALSE(entities.set_world_property(kWeight, 1.0).ok());
  EXPECT_FALSE(entities.set_property(slot, kRaining + 1, true).ok());
  EXPECT_THAT(publish().properties, ElementsAre(PropertyChange{kFish, kTag, longest}));
}

TEST_F(SharedEntities, ASlotThatIsUsedAgainInOneTickKeepsNothingOfItsLastEntity) {
  ASSERT_TRUE(entities.set_property(slot, kTag, "red").ok());
  entities.set_animation(slot, 1);
  entities.remove(slot, Cause::kEaten);
  entities.add(slot, {.id = kFish + 1}, Cause::kBirth);
  const proto::Changes changes = publish();
  ASSERT_EQ(changes.disappeared.size(), 1U);
  EXPECT_EQ(changes.disappeared[0].npc, kFish);
  EXPECT_EQ(changes.disappeared[0].reason, proto::Disappearance::Reason::kEaten);
  ASSERT_EQ(changes.appeared.size(), 1U);
  EXPECT_EQ(changes.appeared[0].npc, kFish + 1);
  EXPECT_EQ(changes.appeared[0].reason, proto::Appearance::Reason::kBorn);
  EXPECT_EQ(changes.appeared[0].doing, proto::Doing{});
  EXPECT_THAT(changes.properties, IsEmpty());
  EXPECT_EQ(entities.slot_of(kFish), std::nullopt);
  EXPECT_EQ(entities.slot_of(kFish + 1), slot);
}

}  // namespace
}  // namespace townsfolk::sim
