#include "server/sim/spatial/spatial_index.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tuple>
#include <utility>

#include "server/sim/loading.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Three NPCs stand at x = 10, 20 and 30, in a town that has no other parts.
class SpatialIndexTest : public testing::Test {
 protected:
  using Group = SpatialIndex::Group;
  using Heard = std::vector<std::tuple<std::uint32_t, std::uint32_t, aoi::Change>>;

  SpatialIndexTest() {
    populate_town(town);
    for (std::uint32_t npc = 0; npc < 3; ++npc) town.crowd.set_present(npc, true);
    for (std::uint32_t npc = 0; npc < 3; ++npc) put(npc, 10.0F * static_cast<float>(npc + 1));
  }

  static glm::vec3 at(float x) { return {x, 0, 10}; }
  void put(std::uint32_t npc, float x) { town.teleport(Slot(npc), town.nearest_ground(at(x))); }
  static std::vector<std::uint32_t> ids_near(const Layer& layer, float x, float radius_m) {
    std::vector<std::uint32_t> ids;
    layer.for_each_within(at(x), radius_m, [&](const Spot& spot) { ids.push_back(spot.id); });
    return ids;
  }
  std::vector<std::uint32_t> npcs_near(float x, float radius_m) {
    std::vector<Spot> found;
    index.find_npcs(at(x), radius_m, found);
    std::vector<std::uint32_t> ids(found.size());
    std::ranges::transform(found, ids.begin(), &Spot::id);
    return ids;
  }
  Nearby::OwnerId add_owner(Heard& heard) {
    return index.nearby().add_owner([&heard](std::uint32_t key, Slot npc, aoi::Change change) {
      heard.emplace_back(key, npc.index(), change);
    });
  }
  void step() {
    index.nearby().step(std::vector<nav::AgentIndex>{0, 1, 2});
    index.nearby().deliver_events();
  }

  std::shared_ptr<const world::World> world = world_from(R"(
map: {size: [60, 20]}
places: [{name: yard, at: [30, 10], radius: 3}]
people: [{role: idler, count: 3, schedule: [{at: "00:00", go: yard, do: idle}]}]
habitats: [{name: pond, at: [50, 10], size: [8, 8], heights: [-2, 0]}]
species: [{name: carp, lives_in: pond, count: 1, cap: 2, lifespan: 3d}]
)");
  Town town{*world, 1, false};
  SpatialIndex index{town};
};

TEST_F(SpatialIndexTest, FindsEachKindOfEntityInItsOwnGroup) {
  town.entities.set_indoors(Slot(1), true);
  town.crowd.set_present(1, false);
  town.ghosts.push_back({.id = 70, .position = at(12)});
  town.avatars[5] = {.avatar = 5, .position = at(11)};
  town.avatars[6] = {.avatar = 6, .position = at(11), .spectator = true};
  town.entities.set_creature_transforms([](Slot) { return Transform{at(13)}; });
  town.entities.add(town.entities.first_creature_slot(), {.id = 90}, Entities::Cause::kBirth);
  EXPECT_THAT(npcs_near(15, 6), ElementsAre(0, 70));
  EXPECT_THAT(ids_near(index.current(Group::kPlayers), 15, 6), ElementsAre(5));
  EXPECT_THAT(ids_near(index.current(Group::kCreatures), 15, 6), ElementsAre(90));
}

TEST_F(SpatialIndexTest, FindsNpcsWhereTheyAreNowInOrderOfSlot) {
  EXPECT_THAT(npcs_near(40, 9), IsEmpty());
  put(0, 40);
  EXPECT_THAT(npcs_near(40, 10), ElementsAre(0, 2));
  EXPECT_THAT(npcs_near(10, 9), IsEmpty());
}

TEST_F(SpatialIndexTest, ListsAGroupOnceATickUnlessItIsInvalidated) {
  EXPECT_THAT(ids_near(index.current(Group::kPlayers), 40, 1), IsEmpty());
  town.avatars[5] = {.avatar = 5, .position = at(40)};
  EXPECT_THAT(ids_near(index.current(Group::kPlayers), 40, 1), IsEmpty());
  index.invalidate();
  EXPECT_THAT(ids_near(index.current(Group::kPlayers), 40, 1), ElementsAre(5));
  town.avatars[5].position = at(10);
  ++town.tick;
  EXPECT_THAT(ids_near(index.current(Group::kPlayers), 40, 1), IsEmpty());
}

TEST_F(SpatialIndexTest, AnOldSpotIsNotTakenForTheNextEntityInItsSlot) {
  const Spot old{at(50), town.entities.first_creature_slot(), 90};
  town.entities.add(old.slot, {.id = 90}, Entities::Cause::kBirth);
  EXPECT_TRUE(index.is_present(old));
  town.entities.remove(old.slot, Entities::Cause::kEaten);
  EXPECT_FALSE(index.is_present(old));
  town.entities.add(old.slot, {.id = 91}, Entities::Cause::kBirth);
  EXPECT_FALSE(index.is_present(old));
}

TEST_F(SpatialIndexTest, AnObserverHearsOfAnUnwatchedWalkerWhoPassesBetweenTwoUpdates) {
  using enum aoi::Change;
  Heard heard;
  const Nearby::OwnerId owner = add_owner(heard);
  put(1, 58);
  put(2, 59);
  // The observer is there from the start, or comes shortly before the walker does.
  for (const float warning_m : {100.0F, 3.0F}) {
    for (int x = 20; x < 40; ++x) {
      put(0, 2);
      town.crowd.go(0, {town.nearest_ground(at(55))});
      std::optional<std::uint32_t> observer;
      while (town.crowd.goal(0)) {
        if (!observer && town.position(Slot(0)).position.x > x - warning_m) {
          observer = index.nearby().add(owner, 7, at(x), 1);
        }
        index.nearby().step(town.crowd.step({}, nav::WatchedGround(std::in_place)).changed);
        index.nearby().deliver_events();
      }
      EXPECT_EQ(std::exchange(heard, {}), (Heard{{7, 0, kEnter}, {7, 0, kLeave}})) << x;
      index.nearby().remove(observer.value());
    }
  }
}

TEST_F(SpatialIndexTest, EachOwnerHearsOnlyItsOwnObservers) {
  using enum aoi::Change;
  Heard first;
  Heard second;
  const Nearby::OwnerId second_owner = add_owner(second);
  const std::uint32_t observer = index.nearby().add(add_owner(first), 7, at(10), 2);
  index.nearby().add(second_owner, 8, at(20), 2);
  step();
  put(0, 21);
  step();
  EXPECT_EQ(first, (Heard{{7, 0, kEnter}, {7, 0, kLeave}}));
  EXPECT_EQ(second, (Heard{{8, 1, kEnter}, {8, 0, kEnter}}));

  // A new observer takes the index of one that had NPC 2 in range, and does not hear it leave.
  index.nearby().move(observer, at(30));
  step();
  index.nearby().remove(observer);
  second.clear();
  ASSERT_EQ(index.nearby().add(second_owner, 9, at(18), 2.5F), observer);
  step();
  EXPECT_EQ(second, (Heard{{9, 1, kEnter}}));
}

TEST(Truth, OfSomeSquaresHasEveryoneInThemOnceAndFewOthers) {
  Scene scene(R"(
map: {size: [400, 400]}
places: [{name: field, at: [200, 200], radius: 190}]
people: [{role: folk, count: 5000, schedule: [{at: "00:00", go: field, do: stroll}]}]
)");
  scene.run_ticks(50);
  const proto::TruthScope scope{{{100, 200}, 20}, {{110, 210}, 20}};
  std::map<proto::NpcId, glm::vec3> found;
  for (const proto::TrueNpc& npc : scene.town.truth(scope))
    EXPECT_TRUE(found.emplace(npc.npc, npc.position).second);
  std::size_t inside = 0;
  for (const proto::TrueNpc& npc : scene.town.truth()) {
    const auto holds = [&](const proto::Square& square) {
      const glm::vec2 gap = nav::xz(npc.position) - square.centre;
      return std::max(std::abs(gap.x), std::abs(gap.y)) <= square.reach_m;
    };
    if (std::ranges::none_of(scope, holds)) continue;
    ++inside;
    EXPECT_EQ(found[npc.npc], npc.position) << npc.npc;
  }
  EXPECT_GT(inside, 50);
  EXPECT_LT(found.size(), 2 * inside);
  EXPECT_EQ(scene.town.truth({{{0, 0}, 64'000}}).size(), 5000);
}

}  // namespace
}  // namespace townsfolk::sim
