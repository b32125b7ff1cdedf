#include "tools/bench/clusters/crossings.h"

#include <chrono>
#include <thread>

#include "server/net/transport/system.h"
#include "tools/bench/clusters/bots.h"
#include "tools/bench/clusters/requests.h"

namespace townsfolk::bench {

CrossingTally run_crossings(const BorderLoad& load, int crossings, double timeout_s) {
  Cluster cluster({.world = load.lanes.world(), .lease_s = load.lease_s});
  cluster.start(2, 2);
  const std::vector<std::uint16_t> ports = cluster.gateway_ports();
  insist(ports[0], speed_request(load.speed));
  Bots first_bots(ports[0], load.bots_per_gateway, {"--verify", "--seed", "1"});
  Bots second_bots(ports[1], load.bots_per_gateway, {"--verify", "--seed", "2"});
  const Audience audience(load.lanes.border_seats(load.spectators), ports);
  audience.await_views();

  CrossingTally tally;
  const double crossings_before = cluster.sum_over_servers(kCrossingsSeries);
  const std::int64_t started_us = net::now_us();
  while (tally.crossings < crossings && tally.seconds < timeout_s) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    tally.crossings = cluster.sum_over_servers(kCrossingsSeries) - crossings_before;
    tally.seconds = static_cast<double>(net::now_us() - started_us) / 1e6;
  }
  tally.spectators = audience.totals();
  tally.bots = {first_bots.finish(), second_bots.finish()};
  tally.census = take_census(cluster, first_ids(load.lanes.population()));
  return tally;
}

}  // namespace townsfolk::bench
