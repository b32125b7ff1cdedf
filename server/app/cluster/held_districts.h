#pragma once

#include <absl/status/status.h>

#include <map>
#include <memory>
#include <mutex>

#include "server/app/cluster/district_thread.h"
#include "server/app/cluster/node.h"

namespace townsfolk::app {

// The districts that one server holds, which may be none. Each has a thread.
class HeldDistricts {
 public:
  HeldDistricts(cluster::DistrictSettings settings, const ClusterOptions& options);

  // Claims and releases leases. It may throw cluster::Unavailable and cluster::ClusterError.
  void rebalance();
  absl::Status release_all();
  // Any thread may call it.
  void measure(std::vector<sim::Metric>& measures) const;

 private:
  void remove_ended();

  const cluster::DistrictSettings settings_;
  cluster::LeaseBalancer balancer_;
  cluster::Nats::Subscription gateway_clocks_;
  // Each district's number as text, for the labels of metrics.
  std::vector<std::string> labels_;

  // Guards the members below. Only the thread that calls rebalance() and release_all() changes
  // them, so that thread reads them without the lock.
  mutable std::mutex mutex_;
  std::map<cluster::DistrictId, std::unique_ptr<DistrictThread>> held_;
  std::uint64_t taken_ = 0;
  std::uint64_t released_ = 0;
  std::uint64_t fenced_ = 0;
  std::uint64_t checkpoints_of_ended_ = 0;
};

}  // namespace townsfolk::app
