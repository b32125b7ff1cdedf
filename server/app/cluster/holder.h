#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/app/cluster/district_run.h"
#include "server/app/server.h"
#include "server/cluster/membership/lease_balancer.h"
#include "server/store/snapshot/fork_buffer.h"

namespace townsfolk::app {

// One lease, from its claim to its end, on a thread of its own: it restores the district, runs its
// ticks by the cluster's clock, and takes its checkpoints. Any thread may call it.
class Holder {
 public:
  struct Setting {
    std::shared_ptr<const world::World> world;
    const ServeOptions& options;
    bool guarded = false;
  };
  enum class End : std::uint8_t { kNone, kReleased, kFenced, kFailed };
  // What has happened since it was last asked.
  struct Progress {
    std::vector<DistrictRun::Round> rounds;
    proto::Tick ticks_skipped = 0;
  };

  Holder(cluster::Member& member, const Setting& setting, cluster::LeaseBalancer::Claim claim);
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  ~Holder();

  // It stops ticking, takes a last checkpoint, and gives up the lease.
  void release() { releasing_ = true; }
  bool is_releasing() const { return releasing_; }
  End end() const { return end_; }
  // Once it has failed.
  const std::string& failure() const { return failure_; }

  Progress take_progress();
  std::uint64_t epoch() const { return lease_.stamp.epoch; }
  std::uint32_t npc_count() const { return npc_count_; }
  // It counts those who wait to come in, too.
  cluster::JetStreamWorker::Report report() const;

 private:
  End run();
  bool restore();
  void keep_ticking();
  void checkpoint();
  // kNone while the lease stands.
  End end_of_lease();

  cluster::Member& member_;
  const Setting& setting_;
  const cluster::DistrictId district_;
  // As it was claimed.
  const cluster::Lease lease_;
  cluster::JetStreamWorker worker_;
  store::ForkBuffer fork_buffer_;
  std::unique_ptr<DistrictRun> run_;

  std::mutex mutex_;
  Progress progress_;
  std::string failure_;
  std::atomic<std::uint32_t> npc_count_ = 0;
  std::atomic<std::size_t> waiting_to_come_in_ = 0;
  std::atomic<bool> releasing_ = false;
  std::atomic<bool> abandoned_ = false;
  std::atomic<End> end_ = End::kNone;
  std::thread thread_;
};

}  // namespace townsfolk::app
