// The director's orders, given to creatures.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <numbers>

#include "tests/life/creature_worlds.h"
#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

using testing::HasSubstr;

// The creatures' ids are in this order: 6 pigeons, 2 deer and 300 minnows.
constexpr const char* kPark = R"(
clock: {start: "08:00"}
map: {size: [100, 60]}
attributes: {tame: 0}
director: {animations: [coo]}
places: [{name: bench, at: [5, 5]}]
people: [{role: keeper, schedule: [{at: 0:00, go: bench, do: idle}]}]
habitats:
  - {name: sky, medium: air, at: [20, 30], size: [30, 30]}
  - {name: lawn, medium: ground, at: [20, 30], size: [20, 20]}
  - {name: pool, at: [55, 30], radius: 8, links: [creek]}
  - {name: creek, at: [88, 30], radius: 8}
species:
  - {name: pigeon, lives_in: sky, count: 6, lifespan: 100d}
  - {name: deer, lives_in: lawn, count: 2, lifespan: 100d, length: 1}
  - {name: minnow, lives_in: water, starts_in: pool, count: 300, lifespan: 100d}
)";
constexpr proto::NpcId kPigeon = proto::kFirstSpawnedId;
constexpr proto::NpcId kDeer = kPigeon + 6;
constexpr proto::NpcId kMinnow = kDeer + 2;

v1::Order jump_to(proto::NpcId npc, glm::vec2 to) {
  v1::Order order = move_to(npc, to);
  order.mutable_move_held_npc()->set_teleport(true);
  return order;
}

std::vector<proto::NpcId> ids_found(Scene& scene, v1::Order order) {
  std::vector<proto::NpcId> ids;
  for (bool more = true; more;) {
    const v1::Done page = carry_out(scene, order);
    for (const v1::Whereabouts& npc : page.npcs()) ids.push_back(npc.npc_id());
    more = page.has_next_npc_id();
    order.mutable_find_npcs()->set_first_npc_id(page.next_npc_id());
  }
  EXPECT_EQ(std::ranges::adjacent_find(ids, std::greater_equal{}), ids.end());
  return ids;
}

TEST(DirectedCreatures, AreFoundByEveryConditionAndPageByPage) {
  Scene scene(kPark);
  const proto::NpcId spawned = carry_out(scene, spawn("keeper")).npcs(0).npc_id();
  v1::Order order = find_ids({});
  const std::vector<proto::NpcId> all = ids_found(scene, order);
  EXPECT_EQ(all.size(), 310);
  EXPECT_EQ(all.back(), spawned);
  order.mutable_find_npcs()->set_limit(2);
  order.mutable_find_npcs()->set_role("pigeon");
  EXPECT_EQ(ids_found(scene, order).size(), 6);
  order.mutable_find_npcs()->Clear();
  order.mutable_find_npcs()->set_place("lawn");
  EXPECT_THAT(ids_found(scene, order), testing::ElementsAre(kDeer, kDeer + 1));
  EXPECT_EQ(ids_found(scene, find_within({55, 30}, 9)).size(), 300);
  EXPECT_THAT(ids_found(scene, find_ids({kDeer, 0})), testing::ElementsAre(0, kDeer));

  const v1::Whereabouts pigeon = whereabouts(scene.town, kPigeon);
  EXPECT_TRUE(pigeon.creature());
  EXPECT_EQ(pigeon.role(), "pigeon");
  EXPECT_EQ(pigeon.place(), "sky");
  EXPECT_EQ(pigeon.activity(), "school");
}

TEST(DirectedCreatures, StandMoveAndFaceWhileHeldAndGoOnWhenTheLeaseEnds) {
  const std::vector<std::pair<proto::NpcId, glm::vec2>> trips = {
      {kPigeon, {12, 22}}, {kDeer, {25, 35}}, {kMinnow, {55, 33}}};
  for (const auto& [id, to] : trips) {
    SCOPED_TRACE(id);
    Scene scene(kPark);
    proto::Anchor anchor;
    scene.on_tick = [&anchor, watched = id](const proto::Changes& changes) {
      for (const proto::AnchorChange& change : changes.anchors) {
        if (change.npc == watched) anchor = change.anchor;
      }
    };
    scene.run_ticks(41);
    carry_out(scene, hold(id, 40));
    const glm::vec3 stopped = *scene.position(id);
    scene.run_ticks(100);
    EXPECT_EQ(*scene.position(id), stopped);
    EXPECT_LT(nav::distance_between(proto::position_at(anchor, 142), stopped), 0.02F);
    EXPECT_EQ(scene.measure("held_npcs"), 1);

    carry_out(scene, move_to(id, to, to + glm::vec2(0, 100)));
    EXPECT_TRUE(whereabouts(scene.town, id).walking());
    carry_out(scene, animate(id, "coo", "Hello"));
    scene.run_ticks(700);
    const v1::Whereabouts there = whereabouts(scene.town, id);
    EXPECT_TRUE(there.held() && !there.walking() && !there.stranded());
    EXPECT_LT(distance_m(there, to), 0.2F);
    EXPECT_NEAR(proto::heading_rad(anchor), std::numbers::pi / 2, 0.05);
    EXPECT_EQ(animation_of(scene.town, id), "coo");

    scene.run_ticks(200);
    const v1::Whereabouts free = whereabouts(scene.town, id);
    EXPECT_FALSE(free.held());
    EXPECT_NE(free.activity(), "");
    EXPECT_GT(distance_m(free, to), 0.2F);
    EXPECT_EQ(scene.notes("released").at(0).text("reason"), "lease");
  }
}

TEST(DirectedCreatures, OneHeldOnALinkStandsThereAndThenGoesOn) {
  const auto world = world_from(kPark);
  Scene scene(world);
  for (const proto::NpcId id : {kMinnow, kMinnow + 1})
    carry_out(scene, goal_order({.species = "", .npc = id, .be_at = "creek"}));
  for (int tick = 0; tick < 2000 && scene.position(kMinnow)->x < 70; ++tick) scene.tick();
  scene.tick({command(hold(kMinnow, 60)), command(hold(kMinnow + 1, 60))});
  EXPECT_EQ(first_difference(world, scene.town, {.ticks = 40, .every_ticks = 13}), "");
  EXPECT_NEAR(scene.position(kMinnow)->x, 70, 0.2);
  EXPECT_EQ(scene.order(move_to(kMinnow, {55, 30})).refusal, Refusal::kNotNow);
  carry_out(scene, jump_to(kMinnow + 1, {88, 30}));
  EXPECT_EQ(census_of(scene).habitats(3).populations(2), 1);
  carry_out(scene, release(kMinnow));
  scene.run_ticks(600);
  EXPECT_EQ(whereabouts(scene.town, kMinnow).place(), "creek");
}

TEST(DirectedCreatures, OneThatIsHeldIsNotEatenAndDoesNotStarve) {
  Scene scene(creature_world(
      pool(), minnows("count: 1") + "{name: pike, lives_in: pool, count: 4, lifespan: 100d, eats: "
                                    "minnow, feeding: {digestion: 5min, starves_after: 100}}"));
  carry_out(scene, hold(proto::kFirstSpawnedId, 600));
  scene.run_ticks(2400);
  carry_out(scene, release(proto::kFirstSpawnedId));
  scene.run_ticks(1);
  EXPECT_LT(creatures_of(scene, "minnow").at(0).creature().appetite(), 0.5);
}

TEST(DirectedCreatures, ClientsOfAPausedTownSeeATeleportAndARemoval) {
  Scene scene(kPark);
  scene.run_ticks(5);
  const proto::Changes jumped =
      scene.town.apply({command(hold(kDeer)), command(jump_to(kDeer, {15, 25}))});
  ASSERT_FALSE(jumped.anchors.empty());
  EXPECT_TRUE(jumped.anchors.back().teleported);
  EXPECT_EQ(jumped.anchors.back().anchor.position_cm, glm::ivec3(1500, 0, 2500));

  const proto::Changes removed = scene.town.apply({command(take_out(kDeer))});
  EXPECT_EQ(removed.disappeared.at(0).npc, kDeer);
  EXPECT_EQ(removed.disappeared.at(0).reason, proto::Disappearance::Reason::kRemoved);
  scene.run_ticks(300);
  EXPECT_EQ(scene.order(hold(kDeer)).refusal, Refusal::kNotFound);
  EXPECT_EQ(scene.measure("held_npcs"), 0);
  const v1::Census census = census_of(scene);
  EXPECT_EQ(census.species(1).population(), 1);
  const v1::Census::Ledger& kg = census.ledger();
  EXPECT_NEAR(kg.bodies(),
              kg.first_bodies() + kg.grazed() - kg.burnt() - kg.returned() - kg.emigrated(), 1e-6);
}

TEST(DirectedCreatures, HoldsAndRemovalsOutlastSavesAndReloads) {
  const auto world = world_from(kPark);
  Simulation town(world, {.threads = 1});
  const std::vector<v1::Order> orders = {
      hold(kPigeon, 30),       move_to(kPigeon, {12, 22}), take_out(kDeer + 1),
      hold(kDeer, 30),         jump_to(kDeer, {12, 22}),   animate(kDeer, "coo"),
      hold(kMinnow),           release(kMinnow),           set_number(kMinnow, "tame", 1),
      move_to(kDeer, {28, 38})};
  const auto script = [&](const Simulation& before) {
    std::vector<proto::Command> commands;
    const auto turn = static_cast<std::size_t>(before.current_tick() / 5);
    if (before.current_tick() % 5 == 2) commands.push_back(command(orders.at(turn)));
    return commands;
  };
  EXPECT_EQ(first_difference(world, town, {50, 3, script}), "");

  const std::string edited = absl::StrReplaceAll(kPark, {{"[coo]", "[bow, coo]"}});
  Simulation after(world_from(edited, {}, world), {.threads = 1}, town);
  for (int tick = 0; tick < 500; ++tick) after.tick();
  EXPECT_TRUE(whereabouts(after, kDeer).held());
  EXPECT_LT(distance_m(whereabouts(after, kDeer), {28, 38}), 0.2F);
  EXPECT_EQ(animation_of(after, kDeer), "coo");
  EXPECT_EQ(after.apply({command(find_ids({kDeer + 1}))}).outcomes.at(0).refusal,
            Refusal::kNotFound);
  for (int tick = 0; tick < 200; ++tick) after.tick();
  EXPECT_FALSE(whereabouts(after, kDeer).held());
}

TEST(DirectedCreatures, OrdersThatDoNotSuitThemAreRefusedInTrueWords) {
  Scene scene(kPark);
  scene.tick({avatar_at(1, {20, 30}), command(hold(kPigeon, 60))});
  const std::vector<std::pair<v1::Order, std::string>> cases = {
      {spawn("pigeon"), "'pigeon' is a species, and creatures cannot be spawned"},
      {set_rows(kPigeon, {{"9:00", "bench", "idle"}}), "is a creature of the species 'pigeon'"},
      {interact(1, kPigeon, v1::INTERACTION_KIND_TALK), "is a creature of the species 'pigeon'"},
      {move_to(kPigeon, {90, 5}), "cannot leave its habitat 'sky'"},
      {jump_to(kPigeon, {55, 30}), "in no habitat of the species 'pigeon'"},
      {goal_order({.species = "", .npc = 0, .be_at = "pool"}), "one of the townsfolk"}};
  for (const auto& [order, words] : cases) {
    const proto::Outcome outcome = scene.order(order);
    EXPECT_EQ(outcome.refusal, Refusal::kBadValue) << words;
    EXPECT_THAT(outcome.detail, HasSubstr(words));
  }
  EXPECT_EQ(scene.order(move_to(kDeer, {20, 30})).refusal, Refusal::kNotNow);
  carry_out(scene, set_number(kDeer, "tame", 1));
}

}  // namespace
}  // namespace townsfolk::sim::orders
