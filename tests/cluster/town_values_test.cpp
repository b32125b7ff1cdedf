#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cluster/federation.h"
#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

// With three districts, the borders are at x = 100 and x = 200.
constexpr const char* kSpreadTown = R"(
clock: {start: "08:00", day_length: 24min}
map: {size: [300, 40]}
calendar: {weather: {chances: {clear: 1, rain: 0}}}
town: {sales: 0, curfew: false}
attributes: {sold: 0}
places:
  - {name: west, at: [20, 20], radius: 4}
  - {name: east, at: [280, 20], radius: 4}
  - {name: cottage, at: [150, 20], indoors: true}
templates:
  sell: [{loop: [set: $town.sales = $town.sales + 1, wait: 100ms], count: 10}, rest]
overrides: [{name: curfew, when: $town.curfew or rain, go: home, do: sleep}]
people:
  - {role: a, count: 3, home: cottage, schedule: [{at: 0:00, go: west, do: sell}]}
  - {role: b, count: 4, home: cottage, schedule: [{at: 0:00, go: east, do: sell}]}
)";

std::vector<double> sales_in(Federation& town) {
  std::vector<double> sales;
  sales.reserve(town.districts.size());
  for (DistrictId id = 0; id < town.districts.size(); ++id) {
    sales.push_back(town.order(id, orders::get_town("sales")).done->values(0).number());
  }
  return sales;
}

TEST(SharedTownValues, NoIncrementIsLostThoughReportsAre) {
  Federation town(world_from(kSpreadTown), 3);
  for (int tick = 0; tick < 60; ++tick) {
    town.tells_of_fringes = tick % 7 == 3;
    town.tick();
  }
  town.tells_of_fringes = true;
  town.run(2);
  EXPECT_THAT(sales_in(town), testing::Each(70));
  town.order(0, orders::set_town("sales", 5));
  EXPECT_THAT(sales_in(town), testing::Each(5));
}

TEST(SharedTownValues, AnOrderThatANewHolderRepeatsUndoesNoLaterIncrement) {
  Federation town(world_from(kSpreadTown), 3);
  town.run(4);
  const std::vector<std::byte> checkpoint = save_of(*town.districts[1]);
  town.order(1, orders::set_town("sales", 1000));
  town.run(60);
  const double total = sales_in(town).front();
  ASSERT_GT(total, 1030);

  town.districts[1] = std::make_unique<Simulation>(town.world, town.options_of(1), checkpoint);
  town.districts[1]->skip(64);
  town.districts[1]->apply(
      {proto::Order{.message = std::make_shared<v1::Order>(orders::set_town("sales", 1000)),
                    .is_repeated = true}});
  town.run(2);
  EXPECT_THAT(sales_in(town), testing::Each(total));
}

TEST(SharedTownValues, AForcedWeatherSendsEveryoneHomeOverTheBorders) {
  Federation town(world_from(kSpreadTown), 3);
  town.order(0, orders::set_weather("rain"));
  town.run(2600);
  for (proto::NpcId npc = 0; npc < 7; ++npc) {
    EXPECT_EQ(town.district_of(npc), 1U);
    EXPECT_EQ(town.explain(npc).status,
              "sleep at cottage, indoors, because of the override curfew");
  }
  town.order(0, orders::set_weather(""));
  town.run(2600);
  EXPECT_EQ(town.explain(0).status, "sell at west");
  EXPECT_EQ(town.explain(6).status, "sell at east");
  for (const auto& district : town.districts) district->check_invariants();
}

}  // namespace
}  // namespace townsfolk::sim
