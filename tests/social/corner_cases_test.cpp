// Cases in which somebody could wait for ever, or leave a place for the wrong reason.
#include "tests/scene/round_trip.h"
#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

const std::string kGreenAndHouse = kOpenGround + R"(places:
  - {name: green, at: [40, 30], radius: 4}
  - {name: house, at: [30, 50], indoors: true}
)";

void expect_logged(const std::string& world, const std::vector<std::string>& messages) {
  Scene scene(world);
  scene.run_until("10:00");
  EXPECT_EQ(logged(scene), messages);
}

TEST(CornerCases, AGroupThatWaitsForASeatIsRestored) {
  const auto world =
      world_from(kGreenAndHouse +
                 R"(  - {tags: [bench], at: [20, 20], seats: [{at: [0, -0.4]}, {at: [0, 0.4]}]}
groups: [{name: three, people: [{role: a, count: 3}], schedule: [{at: 7:00, go: bench, do: sit}]}]
)");
  Simulation town(world, {.threads = 1});
  for (int tick = 0; tick < 20; ++tick) town.tick();
  EXPECT_EQ(first_difference(world, town, {.ticks = 100}), "");
}

TEST(CornerCases, NobodyQueuesForRoomThatItHas) {
  expect_logged(kGreenAndHouse + R"(  - {name: well, at: [25, 15], queue: {}}
templates: {fetch: [visit: {to: well, do: draw}, log: drawn, rest], draw: [wait: 3s]}
people: [{role: a, schedule: [{at: 7:00, go: well, do: fetch}]}]
)",
                {"drawn"});
}

TEST(CornerCases, AnOrderAtATableDoesNotHoldUpAVisitElsewhere) {
  expect_logged(kGreenAndHouse + R"(  - {name: well, at: [25, 15], queue: {}}
  - {name: cafe, at: [30, 20], seats: [{at: [0, 0]}], service: {by: keep_stall, scene: sale, at: seats}}
templates: {wash: [wait: 2s, visit: well, log: washed, rest]}
people:
  - {role: a, schedule: [{at: 7:00, go: cafe, do: wash}]}
  - {role: b, schedule: [{at: 7:00, go: green, do: idle}, {at: 12:00, go: cafe, do: keep_stall}]}
)" + kSale,
                {"washed"});
}

TEST(CornerCases, AKeeperCannotVisitItsOwnCounter) {
  expect_logged(
      kGreenAndHouse + R"(  - {name: stall, at: [25, 15], service: {by: keep, scene: sale}}
templates: {keep: [wait: 2s, selector: [visit: stall, log: refused], rest]}
people: [{role: a, schedule: [{at: 7:00, go: stall, do: keep}]}]
)" + kSale,
      {"refused"});
}

TEST(CornerCases, ASceneEndsWhenAPlayerGoesIndoors) {
  expect_logged(kGreenAndHouse + R"(scenes: {farewell: [{first: [wait: 1s], second: [go_indoors]}]}
templates: {part: [{scene: {name: farewell, with: Bob}, result: success}, log: over, rest]}
people:
  - {role: a, home: house, schedule: [{at: 7:00, go: green, do: idle}, {at: 8:00, go: green, do: part}]}
  - {role: b, name: Bob, home: house, schedule: [{at: 7:00, go: green, do: idle}]}
)",
                {"over"});
}

TEST(CornerCases, AClosingMovesAGroupOnByOneRow) {
  Scene scene(kGreenAndHouse + R"(  - {name: shop, at: [20, 30], radius: 3, open: 7:00, close: 8:30}
  - {name: inn, at: [40, 10], radius: 3, open: 11:00, close: 23:00}
groups:
  - {name: pair, home: house, people: [{role: a, count: 2}],
     schedule: [{at: 7:00, go: shop, do: idle}, {at: 12:00, go: inn, do: idle}, {at: 22:00, go: home, do: sleep}]}
)");
  scene.run_until("11:30");
  for (const proto::NpcId npc : {0, 1}) EXPECT_LT(away_m(scene.town, npc, {40, 10}), 4);
}

TEST(CornerCases, AnEarlierOverrideTakesOneWhoIsOnAVisitForALaterOne) {
  Scene scene(kGreenAndHouse + R"(  - {name: bench, at: [25, 15], seats: [{at: [0, 0]}]}
templates: {shelter: [visit: {to: bench, do: sit}]}
calendar: {occasions: {curfew: {day: 1, from: 9:00, until: 12:00}, wet: {day: 1, from: 8:00, until: 12:00}}}
overrides:
  - {name: curfew, when: curfew, go: home, do: sleep, force: true}
  - {name: wet, when: wet, go: green, do: shelter}
people: [{role: a, home: house, schedule: [{at: 7:00, go: green, do: idle}]}]
)");
  scene.run_until("8:59");
  EXPECT_EQ(scene.notes("seat_taken").size(), 1);
  scene.run_until("10:00");
  EXPECT_TRUE(scene.town.state_of(0).value().indoors);
  scene.town.check_invariants();
}

TEST(CornerCases, AnOverrideTakesItsPeopleAgainWhenItsPlaceOpens) {
  Scene scene(kGreenAndHouse +
              R"(  - {name: shop, at: [20, 30], radius: 3, open: 10:00, close: 8:30}
town: {sale: true}
overrides: [{name: sale, when: $town.sale, go: shop, do: idle}]
people: [{role: a, home: house, schedule: [{at: 7:00, go: green, do: idle}]}]
)");
  scene.run_until("9:50");
  EXPECT_LT(away_m(scene.town, 0, {40, 30}), 5);
  scene.run_until("10:40");
  EXPECT_LT(away_m(scene.town, 0, {20, 30}), 4);
  EXPECT_THAT(scene.notes("override_unreachable"), testing::IsEmpty());
}

TEST(CornerCases, ASaleGoesOnThroughReloads) {
  const std::string text =
      kGreenAndHouse + R"(  - {name: stall, at: [35, 25], service: {by: keep_stall, scene: sale}}
templates: {shop: {loop: [visit: stall]}}
people:
  - {role: a, schedule: [{at: 7:00, go: stall, do: keep_stall}]}
  - {role: b, count: 3, schedule: [{at: 7:00, go: green, do: shop}]}
)" + kSale;
  auto world = world_from(text);
  Simulation undisturbed(world, {.threads = 1});
  auto town = std::make_unique<Simulation>(world, Options{.threads = 1});
  for (int tick = 1; tick <= 1'200; ++tick) {
    undisturbed.tick();
    town->tick();
    if (tick % 30 != 0) continue;
    world = world_from(text, {}, world);
    town = std::make_unique<Simulation>(world, Options{.threads = 1}, *town);
  }
  EXPECT_GT(town_value(undisturbed, "sold"), 10);
  EXPECT_NEAR(town_value(*town, "sold"), town_value(undisturbed, "sold"), 3);
}

TEST(CornerCases, AnOverrideSendsAGroupToOnePlace) {
  Scene scene(kGreenAndHouse + R"(  - {tags: [cover], at: [40, 22], radius: 2, capacity: 2}
  - {tags: [cover], at: [15, 30], radius: 2, capacity: 3}
town: {wet: true}
overrides: [{name: wet, when: $town.wet, go: cover, do: idle}]
groups: [{name: three, home: house, people: [{role: a, count: 3}], schedule: [{at: 7:00, go: green, do: idle}]}]
)");
  scene.run_until("9:00");
  for (const proto::NpcId npc : {0, 1, 2}) EXPECT_LT(away_m(scene.town, npc, {15, 30}), 3);
}

TEST(CornerCases, OneWhoIsShutOutWaitsAtTheGate) {
  Scene scene(
      world_from(kLevel + R"(gates: [{name: gate, at: [20.5, 20], width: 4, facing: 0, shut: true}]
places: [{name: west, at: [5, 20]}, {name: east, at: [55, 5]}]
people: [{role: a, schedule: [{at: 7:00, go: east, do: idle}, {at: 8:00, go: west, do: idle}]}]
)",
                 level(60, 40, [](int x, int z) { return x == 20 && (z < 18 || z > 21); })));
  scene.run_until("9:00");
  EXPECT_EQ(scene.notes("shut_out").size(), 1);
  EXPECT_LT(away_m(scene.town, 0, {26.5, 20}), 5.5);
}

}  // namespace
}  // namespace townsfolk::sim
