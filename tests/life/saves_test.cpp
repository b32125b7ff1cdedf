#include <set>

#include "server/world/change/inventory.h"
#include "tests/life/creature_worlds.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim {
namespace {

std::set<proto::NpcId> ids_alive_in(const Simulation& town) {
  std::set<proto::NpcId> ids;
  for (const proto::TrueNpc& creature : town.truth()) ids.insert(creature.npc);
  return ids;
}

// Water, air and ground, with a hunter, links, and lives short enough to end many times.
std::shared_ptr<const world::World> every_medium() {
  return world_from(creature_world(
      pool("food: {capacity: 2, changes: [{at: '08:20', set: 0.1}]}, links: [creek, outside], "
           "sites: [{kind: plants, room: 3}, {kind: open_water}]") +
          creek() + "{name: sky, medium: air, at: [40, 20], radius: 15}," +
          "{name: lea, medium: ground, at: [65, 10], radius: 6, food: 900, links: glade},"
          "{name: glade, medium: ground, at: [65, 30], radius: 6, food: 900}",
      "{name: minnow, lives_in: water, count: 60, lifespan: 25min, spawning: {mother: guards}},"
      "{name: pike, lives_in: water, count: 4, lifespan: 1h, length: 0.4, eats: minnow},"
      "{name: lark, lives_in: air, count: 10, lifespan: 30min, spawning: {form: eggs_inside}},"
      "{name: hare, lives_in: ground, count: 10, lifespan: 40min, spawning: {form: live_young},"
      " goals: [{be_at: glade, by: '08:25'}]}"));
}

// A player wades in and out, and the game gives goals and food.
std::vector<proto::Command> disturb_creatures(const Simulation& town) {
  const proto::Tick tick = town.current_tick();
  const auto order = [](const v1::Order& message) {
    return std::vector<proto::Command>{
        proto::Order{.message = std::make_shared<const v1::Order>(message)}};
  };
  if (tick == 100) return order(goal_order({.be_at = "creek"}));
  if (tick == 300) {
    return order(goal_order({.species = "",
                             .npc = *ids_alive_in(town).begin(),
                             .spawn_at = "pool",
                             .position = glm::vec3(12, -1, 20)}));
  }
  if (tick == 500) return order(goal_order({}));
  if (tick == 1100) return order(adding_food(3));
  if (tick % 400 == 399) return {proto::RemoveAvatar{1}};
  if (tick % 400 < 200) return {};
  return {proto::PlaceAvatar{.avatar = 1, .position = {30 + (tick % 200) / 10, 0, 20}}};
}

TEST(SlowCreatureSaves, TheReefGoesOnAsIfItHadNeverStopped) {
  const auto world = world::load_world("examples/reef/world.yaml").world;
  Scene scene(world);
  EXPECT_EQ(first_difference(world, scene.town, {.ticks = 2400, .every_ticks = 301}), "");
  const v1::Census::Species fish = census_of(scene).species(0);
  EXPECT_GT(std::min({fish.born(), fish.eaten(), fish.died_of_age()}), 0U);
}

TEST(SlowCreatureSaves, EveryMediumGoesOnWhileAGameGivesOrders) {
  const auto world = every_medium();
  Simulation town(world, {.threads = 1});
  EXPECT_EQ(first_difference(world, town, {1500, 7, disturb_creatures}), "");
  v1::Census census;
  town.take_census(census);
  EXPECT_GT(census.species(0).migrations(), 0U);
  EXPECT_GT(census.species(3).migrations(), 0U);

  v1::Census restored;
  Simulation(world, {.threads = 1}, save_of(town)).take_census(restored);
  EXPECT_EQ(restored.SerializeAsString(), census.SerializeAsString());
}

TEST(SlowCreatureSaves, AForgeryIsRefusedOrRunsWithoutHarm) {
  const auto world = every_medium();
  Simulation town(world, {.threads = 1});
  while (town.current_tick() < 402) town.tick(disturb_creatures(town));
  const int refused = count_refused_forgeries(world, save_of(town), 400);
  EXPECT_GT(refused, 40);
  EXPECT_LT(refused, 400);
}

// Each creature's explanation, by id.
std::map<proto::NpcId, std::string> explanations_in(const Simulation& town) {
  std::map<proto::NpcId, std::string> explanations;
  for (const proto::NpcId id : ids_alive_in(town)) {
    v1::Explanation explanation;
    town.explain_modules(id, explanation);
    explanations[id] = explanation.DebugString();
  }
  return explanations;
}

TEST(CreatureSaves, WithoutTheExactStateEachGoesOnWithItsBehaviour) {
  const std::string text =
      creature_world(pool("food: 500, links: creek") + creek(), minnows("count: 30"));
  Scene scene(text);
  scene.order(goal_order({.be_at = "creek"}));
  const auto is_on_link = [](const proto::TrueNpc& fish) {
    return fish.position.x > 25 && fish.position.x < 30;
  };
  while (std::ranges::none_of(scene.town.truth(), is_on_link)) {
    ASSERT_LT(scene.tick().tick, 2000);
  }
  // The extra place changes the world's fingerprint, so only the durable state is read.
  const auto other = world_from(text + "places: [{name: well, at: [70, 5]}]");
  Simulation opened(other, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(explanations_in(opened), explanations_in(scene.town));
  for (int tick = 0; tick < 600; ++tick) opened.tick();
  v1::Census census;
  opened.take_census(census);
  EXPECT_GT(census.species(0).migrations(), 20U);
}

TEST(CreatureReload, ARaisedCapBringsBackThoseThatALowerOneDropped) {
  const std::string text = creature_world(pool(), minnows("count: 40, cap: 40"));
  const auto first = world_from(text);
  const auto low = world_from(creature_world(pool(), minnows("count: 10, cap: 10")), {}, first);
  const auto undone = world_from(text, {}, low, {inventory_of(*first)});
  const auto town = std::make_shared<Simulation>(first, Options{.threads = 1});
  const Simulation meanwhile(low, {.threads = 1}, *town);
  EXPECT_EQ(ids_alive_in(meanwhile).size(), 10U);
  const world::Recovery recovery = find_recovery(
      *inventory_of(*first), world::Inventories{inventory_of(*low)}, *inventory_of(*undone));
  const Simulation after(undone, {.threads = 1}, meanwhile,
                         std::vector{EarlierTown{town, recovery}});
  EXPECT_EQ(ids_alive_in(after), ids_alive_in(*town));
}

TEST(CreatureSaves, EachCreatureHasARecord) {
  Scene scene(creature_world(pool(), minnows()));
  scene.run_ticks(5);
  std::set<proto::NpcId> ids;
  scene.town.visit_records([&](const NpcRecord& record) {
    ids.insert(record.id);
    EXPECT_TRUE(record.creature);
    EXPECT_EQ(record.role, "minnow");
    EXPECT_EQ(record.home, "pool");
    EXPECT_NE(record.activity, "");
  });
  EXPECT_EQ(ids, ids_alive_in(scene.town));
}

TEST(CreatureReload, ANewCountReplacesNobodyAndAHigherOneAddsTheDifference) {
  const auto first = world_from(creature_world(pool(), minnows("count: 40")));
  Scene scene(first);
  scene.run_ticks(30);
  const std::set<proto::NpcId> before = ids_alive_in(scene.town);
  const auto after = [&](const std::string& keys) {
    return ids_alive_in(Simulation(world_from(creature_world(pool(), minnows(keys)), {}, first),
                                   {.threads = 1}, scene.town));
  };
  EXPECT_EQ(after("count: 20"), before);
  EXPECT_THAT(after("count: 55"),
              testing::AllOf(testing::SizeIs(55), testing::IsSupersetOf(before)));
  EXPECT_THAT(after("count: 5"), testing::AllOf(testing::SizeIs(20), testing::IsSubsetOf(before)));
}

}  // namespace
}  // namespace townsfolk::sim
