#include <gmock/gmock.h>

#include <csignal>

#include "tests/cluster_end_to_end/border_town.h"
#include "tests/orders/orders.h"

namespace townsfolk::bench {
namespace {

v1::Request request_with(const v1::Order& order) {
  v1::Request request;
  *request.mutable_order() = order;
  return request;
}

TEST(SlowClusterCalendar, ValuesAndWeatherReachEveryDistrictAndOutliveAKill) {
  Cluster cluster({.world = std::string(kBorderTownWorld) + R"(
calendar: {occasions: {fair: {every: 7d, first: 3}}, weather: {chances: {clear: 1, snow: 0}}}
town: {alarm: false}
overrides: [{name: rally, when: $town.alarm and snow and fair, only: local, go: gate, do: idle}]
)",
                   .lease_s = kShortLeaseS});
  cluster.start(3, 1);
  const std::uint16_t port = cluster.gateway_ports().at(0);
  const auto both_rally = [&](bool wanted) {
    return wait_until(
        [&] {
          return std::ranges::all_of(std::array{"Wen", "Eve"}, [&](const char* name) {
            v1::Request request;
            request.mutable_explain()->set_npc(name);
            const v1::Answer answer = insist(port, request);
            return (answer.explanation().status().find("rally") != std::string::npos) == wanted;
          });
        },
        kClusterPatienceS);
  };
  demand(port, request_with(sim::orders::set_town("alarm", true)));
  demand(port, request_with(sim::orders::set_weather("snow")));
  demand(port, clock_request(10, "09:00"));
  EXPECT_TRUE(both_rally(true));

  Cluster::end(cluster.holder(0), SIGKILL);
  EXPECT_TRUE(insist(port, request_with(sim::orders::get_town("alarm"))).done().values(0).flag());
  EXPECT_TRUE(both_rally(true));
  demand(port, request_with(sim::orders::set_weather("")));
  EXPECT_TRUE(both_rally(false));
}

}  // namespace
}  // namespace townsfolk::bench
