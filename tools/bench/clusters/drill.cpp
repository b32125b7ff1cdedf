#include "tools/bench/clusters/drill.h"

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "server/net/transport/system.h"
#include "tools/bench/clusters/requests.h"

namespace townsfolk::bench {

Drill::Drill(const BorderLoad& load)
    : everyone_(first_ids(load.lanes.population())),
      cluster_({.world = load.lanes.world(), .lease_s = load.lease_s}) {
  cluster_.start(3, 2);
  const std::vector<std::uint16_t> ports = cluster_.gateway_ports();
  insist(ports[0], speed_request(load.speed));
  bots_.emplace(ports[0], 2 * load.bots_per_gateway, Flags{"--verify"});
  audience_.emplace(load.lanes.border_seats(load.spectators), ports);
  audience_->await_views();
  // Waiting here makes sure that a fault finds some hand-overs in the log, and others in progress.
  cluster_.await("as many have crossed as there are people", [&] {
    return cluster_.sum_over_servers(kCrossingsSeries) >= load.lanes.population();
  });
}

Recovery Drill::recover_from(const std::function<void()>& fault) {
  const Audience::Totals before = audience_->totals();
  const std::int64_t started_us = net::now_us();
  fault();
  cluster_.await_steady();
  const double crossings = cluster_.sum_over_servers(kCrossingsSeries);
  cluster_.await("NPCs cross again",
                 [&] { return cluster_.sum_over_servers(kCrossingsSeries) > crossings; });
  if (!audience_->verifies_clean_within(kClusterPatienceS)) {
    throw std::runtime_error("the spectators never verified clean again\n" +
                             audience_->totals().examples + cluster_.logs());
  }
  const double seconds = static_cast<double>(net::now_us() - started_us) / 1e6;
  const Audience::Totals after = audience_->totals();
  return {seconds, after.drops - before.drops, after.mismatches - before.mismatches,
          take_census(cluster_, everyone_)};
}

Recovery Drill::kill_gateway() {
  return recover_from([this] { Cluster::end(*cluster_.gateways().at(1), SIGKILL); });
}

Recovery Drill::kill_holder() {
  RunningServer& holder = cluster_.holder(0);
  const Recovery recovery = recover_from([&] { Cluster::end(holder, SIGKILL); });
  cluster_.add_server();
  cluster_.await_steady();
  return recovery;
}

Recovery Drill::kill_nats(double away_s) {
  return recover_from([&] {
    cluster_.nats().stop(SIGKILL);
    std::this_thread::sleep_for(std::chrono::duration<double>(away_s));
    cluster_.nats().start_again();
  });
}

Recovery Drill::freeze_holder() {
  frozen_ = &cluster_.holder(1);
  fenced_before_ = metric_of(*frozen_, kFencedSeries);
  return recover_from([this] { cluster_.freeze(*frozen_); });
}

Recovery Drill::wake_holder() {
  return recover_from([this] {
    cluster_.thaw(*frozen_);
    cluster_.await("the woken holder is fenced, and holds nothing", [this] {
      return metric_of(*frozen_, kFencedSeries) > fenced_before_ &&
             metric_of(*frozen_, "townsfolk_districts_held") == 0;
    });
  });
}

}  // namespace townsfolk::bench
