// Plans that depend on a condition, in a town of two districts.
#include <gmock/gmock.h>

#include "tests/cluster/federation.h"
#include "tests/learning/market.h"
#include "tests/orders/orders.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

// The border lies between the house and the market.
Federation market_over_the_border() {
  return {world_from(test::market({{"people:", test::kCalendarAndPeople},
                                   {"[14, 10]", "[25, 10]"},
                                   {"[18, 16]", "[4, 16]"},
                                   {"8min", "24min"},
                                   {"\"05:00\"", "\"06:00\""},
                                   {"days: 7", "days: 1"},
                                   {"stall: {", "stall: {when: $town.trade, "}})),
          2};
}

TEST(GoalHoursInDistricts, APlanIsKeptOverABorderUnlessTheConditionDiffersThere) {
  constexpr int kTicksPerHour = 1200;
  for (const bool trades_there : {true, false}) {
    Federation town = market_over_the_border();
    // The first district never hears of the order.
    town.tells_of_fringes = false;
    town.order(1, orders::set_town("trade", trades_there));
    for (int tick = 0; tick < 6 * kTicksPerHour && town.district_of(0) == 0; ++tick) town.tick();
    ASSERT_EQ(town.district_of(0), 1);
    town.run(2);
    EXPECT_EQ(town.explain_modules(0).goal().planned_because(),
              trades_there ? "it came to town" : "the hours of an activity had changed");
  }
}

}  // namespace
}  // namespace townsfolk::sim
