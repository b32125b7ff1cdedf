#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>

#include "server/cluster/district/district.h"
#include "server/cluster/membership/lease_balancer.h"

namespace townsfolk::app {

// The thread of one district, from the claim of its lease to the end of that lease. It waits for
// JetStream, and runs the district's rounds by the cluster's clock. Any thread may call it.
class DistrictThread {
 public:
  enum class End : std::uint8_t { kNone, kReleased, kFenced, kFailed };

  DistrictThread(const cluster::DistrictSettings& settings, cluster::LeaseBalancer::Claim claim);
  DistrictThread(const DistrictThread&) = delete;
  DistrictThread& operator=(const DistrictThread&) = delete;
  ~DistrictThread();

  // Asks the thread to stop its rounds, take a last checkpoint, and release the lease.
  void release() { releasing_ = true; }
  bool is_releasing() const { return releasing_; }
  End end() const { return end_; }
  // The error message. Read it only once end() is kFailed.
  const std::string& failure() const { return failure_; }

  std::uint64_t epoch() const { return lease_.stamp.epoch; }
  std::uint32_t npc_count() const { return npc_count_; }
  // The worker's report. Its `waiting` also counts the NPCs that wait to enter the district.
  cluster::JetStreamWorker::Report report() const;

 private:
  End run();
  bool restore();
  void run_rounds();
  // Returns kNone while the lease holds.
  End end_of_lease();

  const cluster::DistrictSettings& settings_;
  cluster::Member& member_ = settings_.member;
  const cluster::DistrictId id_;
  // The lease as it was claimed.
  const cluster::Lease lease_;
  cluster::JetStreamWorker worker_;
  std::optional<cluster::District> district_;

  std::string failure_;
  std::atomic<std::uint32_t> npc_count_ = 0;
  std::atomic<std::size_t> waiting_to_enter_ = 0;
  std::atomic<bool> releasing_ = false;
  std::atomic<bool> abandoned_ = false;
  std::atomic<End> end_ = End::kNone;
  std::thread thread_;
};

}  // namespace townsfolk::app
