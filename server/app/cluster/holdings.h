#pragma once

#include <absl/status/status.h>

#include <map>
#include <memory>
#include <mutex>

#include "server/app/cluster/holder.h"
#include "server/app/cluster/node.h"
#include "server/app/metrics.h"

namespace townsfolk::app {

// The districts that one server holds, which may be none.
class Holdings {
 public:
  Holdings(cluster::Member& member, Holder::Setting setting, const ClusterOptions& options);

  // Takes leases and gives them up. It may throw cluster::Unavailable and cluster::ClusterError.
  void look();
  absl::Status release_all();

  // The network's thread. The first gives the strain of the busiest district.
  TickStrain record_ticks(Metrics& metrics);
  void measure(std::vector<sim::Metric>& measures) const;

 private:
  struct Held {
    std::unique_ptr<Holder> holder;
    // As the network's thread last saw them.
    sim::Counters counters;
    TickStrain strain;
  };

  void clear_away_the_ended();

  cluster::Member& member_;
  const Holder::Setting setting_;
  cluster::LeaseBalancer balancer_;
  cluster::Nats::Subscription gateways_clocks_;
  // By district, for labels.
  std::vector<std::string> names_;

  // Only look() and release_all() add and remove holders, so those read the map without the lock.
  mutable std::mutex mutex_;
  std::map<cluster::DistrictId, Held> held_;
  std::uint64_t taken_ = 0;
  std::uint64_t released_ = 0;
  std::uint64_t fenced_ = 0;
  std::uint64_t arrived_ = 0;
  std::uint64_t left_ = 0;
  std::uint64_t checkpoints_of_the_ended_ = 0;
  proto::Tick ticks_skipped_ = 0;
};

}  // namespace townsfolk::app
