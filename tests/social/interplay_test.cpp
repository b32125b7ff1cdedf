// Cases in which seats, queues, scenes and groups meet orders, reloads, saves and borders.
#include <random>

#include "tests/cluster/federation.h"
#include "tests/scene/round_trip.h"
#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

const std::string kBusyTown = kOpenGround + kSale + R"(  chat:
    - {first: {wait: 1s}, second: {wait: 2s}}
    - second: [face: {who: partner}, wait: 1s]
kinds:
  stall: {tags: [stall], facing: 90, capacity: 1, queue: {most: 5, patience: 30s}, service: {by: keep_stall, scene: sale}}
places:
  - {tags: [house], count: 8, radius: 1, indoors: true}
  - {name: green, at: [30, 32], radius: 5}
  - {name: corner, at: [45, 45], radius: 4}
  - {is: stall, at: [26, 20]}
  - {is: stall, at: [34, 20]}
  - {name: well, at: [42, 30], facing: 0, capacity: 1, queue: {spacing: 0.7}}
  - {name: boar, at: [18, 30], open: "07:00", close: "11:00", service: {by: keep_stall, scene: sale, at: seats}}
  - {name: table, inside: boar, at: [18, 35], seats: [{at: [-0.9, 0]}, {at: [0.9, 0]}, {at: [0, 0.9]}]}
templates:
  draw: [wait: 3s, {end: success}]
  shop: {loop: [{visit: stall, result: success}, {visit: {to: well, do: draw}, result: success}, wait: 1s]}
  gossip: {loop: [{scene: {name: chat, with: Bob}, result: success}, {follow: {who: Bob, for: 3s}, result: success}, wait: 1s]}
  busk: {loop: [open_event: {ring: 3, reach: 15}, wait: 15s, close_event, wait: 10s]}
people:
  - {role: merchant, count: 2, home: house, schedule: [{at: 7:00, go: stall, do: keep_stall}, {at: 20:00, go: home, do: sleep}]}
  - {role: barkeep, home: house, schedule: [{at: 7:00, go: boar, do: keep_stall}, {at: 20:00, go: home, do: sleep}]}
  - {role: a, name: Bob, home: house, schedule: [{at: 7:00, go: green, do: stroll}, {at: 20:00, go: home, do: sleep}]}
  - {role: gossip, home: house, schedule: [{at: 7:00, go: green, do: gossip}, {at: 20:00, go: home, do: sleep}]}
  - {role: busker, home: house, schedule: [{at: 7:00, go: corner, do: busk}, {at: 20:00, go: home, do: sleep}]}
  - {role: shopper, count: 12, home: house, in_company: 0.5,
     schedule: [{at: 7:00, go: green, do: shop}, {at: 20:00, go: home, do: sleep}]}
  - {role: drinker, count: 5, home: house,
     schedule: [{at: 7:00, go: green, do: idle}, {at: 8:00, go: table, do: sit}, {at: 20:00, go: home, do: sleep}]}
groups:
  - name: family
    count: 3
    home: house
    people: [{role: father}, {role: mother}, {role: child, count: [1, 2]}]
    schedule: [{at: 8:00, go: corner, do: stroll}, {at: 9:00, go: green, do: stroll}, {at: 20:00, go: home, do: sleep}]
)";

double gauge(const Simulation& town, std::string_view name) {
  double sum = 0;
  for (const Metric& each : town.counters().measures) sum += each.name == name ? each.value : 0;
  return sum;
}

void run_checked(Simulation& town, std::uint64_t ticks) {
  for (; ticks > 0; --ticks) {
    town.tick();
    town.check_invariants();
  }
}

TEST(Interplay, NothingLeaksUnderHoldsRemovalsReloadsAndJumps) {
  const std::array texts = {
      kBusyTown, absl::StrReplaceAll(kBusyTown, {{"most: 5", "most: 2"}, {", {at: [0, 0.9]}", ""}}),
      absl::StrReplaceAll(kBusyTown, {{"wait: 2s", "wait: 1s"}, {"[34, 20]", "[36, 18]"}})};
  for (std::uint64_t seed = 1; seed <= seed_count(4); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    auto world = world_from(kBusyTown);
    auto town = std::make_unique<Simulation>(world, Options{.threads = 1});
    for (int round = 0; round < 80; ++round) {
      run_checked(*town, random() % 80);
      const Ids living = town->living_npcs();
      const proto::NpcId npc = living[random() % living.size()];
      const std::uint64_t choice = random() % 20;
      if (choice < 13) {
        town->tick({orders::command(orders::hold(npc, static_cast<float>(1 + random() % 8)))});
      } else if (choice < 15 && npc > 2) {
        town->tick({orders::command(orders::take_out(npc))});
      } else if (choice < 18) {
        world = world_from(texts.at(random() % texts.size()), {}, world);
        town = std::make_unique<Simulation>(world, Options{.threads = 1}, *town);
      } else {
        town->tick({proto::SetClock{{1, static_cast<double>(7 * 3600 + random() % 18'000)}}});
      }
      run_checked(*town, 1);
      ASSERT_EQ(town_value(*town, "sold"), town_value(*town, "bought")) << round;
    }
    // The night comes by itself, so that no jump tidies up after the disturbances.
    while (town->now() < moment("22:30")) town->tick();
    town->check_invariants();
    for (const char* name :
         {"queued", "scenes", "seats_occupied", "street_events", "npcs_in_formation"}) {
      EXPECT_EQ(gauge(*town, name), 0) << name;
    }
    EXPECT_EQ(town->counters().indoors, town->npc_count());
    const double sold = town_value(*town, "sold");
    town->tick({proto::SetClock{{2, 8 * 3600}}});
    run_checked(*town, 800);
    EXPECT_GT(town_value(*town, "sold"), sold);
  }
}

TEST(Interplay, ARestoredTownGoesOnAsTheSavedOneDoes) {
  const auto world = world_from(kBusyTown);
  Simulation town(world, {.threads = 1});
  std::map<std::string, double> most = {
      {"queued", 0}, {"scenes", 0}, {"seats_occupied", 0}, {"npcs_in_formation", 0}};
  const Script script = [&](const Simulation& now) -> std::vector<proto::Command> {
    if (now.current_tick() % 100 != 50) return {};
    for (auto& [name, value] : most) value = std::max(value, gauge(now, name));
    return {orders::command(orders::hold(now.current_tick() / 50 % now.npc_count(), 2))};
  };
  EXPECT_EQ(first_difference(world, town, {.ticks = 1'600, .script = script}), "");
  for (const auto& [name, value] : most) EXPECT_GT(value, 0) << name;
}

TEST(Interplay, AForgedSaveIsRefusedOrRuns) {
  const auto world = world_from(kBusyTown);
  Simulation town(world, {.threads = 1});
  run_checked(town, 500);
  EXPECT_GT(count_refused_forgeries(world, save_of(town), 100), 0);
}

TEST(Interplay, AGroupCrossesABorderTogether) {
  // The border is at x = 100.
  Federation town(world_from(kClock + R"(map: {size: [200, 40]}
places: [{name: west, at: [70, 20], radius: 2}, {name: east, at: [160, 20], radius: 2}]
groups:
  - name: family
    people: [{role: father, speed: 1.6}, {role: mother}, {role: child, count: 2, speed: 1}]
    schedule: [{at: 6:00, go: west, do: idle}, {at: 8:00, go: east, do: idle}]
)"),
                  2);
  for (int tick = 0; tick < 2'600; ++tick) {
    town.tick();
    const glm::vec3 leader = town.explain(0).position;
    for (proto::NpcId npc = 1; npc < 4 && leader.x > 85 && leader.x < 150; ++npc) {
      ASSERT_EQ(town.district_of(npc), town.district_of(0)) << tick;
      ASSERT_LT(glm::distance(town.explain(npc).position, leader), 3) << tick;
    }
  }
  EXPECT_EQ(town.crossings, 4);
  for (proto::NpcId npc = 0; npc < 4; ++npc) {
    EXPECT_THAT(town.explain(npc).status, HasSubstr("idle at east"));
  }
  for (const auto& district : town.districts) district->check_invariants();
}

}  // namespace
}  // namespace townsfolk::sim
