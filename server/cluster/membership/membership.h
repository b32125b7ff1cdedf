#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "server/cluster/config/clock.h"
#include "server/cluster/proto/messages.pb.h"
#include "server/sim/district/border.h"
#include "server/sim/simulation.h"

namespace townsfolk::cluster {

// A holder's last message of each tick.
struct Heartbeat {
  sim::DistrictId district = 0;
  // Of its lease.
  std::uint64_t epoch = 0;
  proto::Tick tick = 0;
  std::int64_t clock_us = 0;
  TownClock town_clock;
  // It has renewed the lease within its term, and is not about to give it up.
  bool sure = false;
  // Its server asks clients for tokens, so every gateway must.
  bool guarded = false;
  std::uint32_t npcs = 0;
  std::uint32_t indoors = 0;
  std::uint32_t walking = 0;
  std::uint32_t spawned = 0;
  // Smoothed over about a second.
  std::array<float, sim::kPhaseNames.size()> phase_ms{};

  using Proto = pb::Heartbeat;
};

void map_fields(Heartbeat& value, pb::Heartbeat& message, Mapping mapping);

// How the cluster stood at one moment.
struct ClusterStatus {
  // By district. The epoch is 0 for one that has never been heard.
  std::vector<Heartbeat> heartbeats;
  sim::DistrictSet live;
  // Those of the live whose lease is sure.
  sim::DistrictSet sure;
  TownClock town_clock;

  bool all_live() const { return live.count() == heartbeats.size(); }
};

// Who holds what, and what the time is, as far as this process has heard. Any thread may use it.
class Membership {
 public:
  // A district that has not been heard for this long is silent.
  static constexpr std::int64_t kSilenceUs = 1'000'000;

  explicit Membership(std::int64_t now_us) : clock_(now_us) {}

  void hear(const Heartbeat& heartbeat, std::int64_t now_us);
  void hear(const TownClock& town_clock);
  ClusterStatus cluster_status(std::uint32_t districts, std::int64_t now_us) const;
  // When it last said that its lease was sure. Long ago for one that never has.
  std::int64_t sure_at_us(sim::DistrictId district) const;
  Clock& clock() { return clock_; }
  const Clock& clock() const { return clock_; }

 private:
  struct Heard {
    Heartbeat heartbeat;
    std::int64_t at_us = INT64_MIN / 2;
    std::int64_t sure_at_us = INT64_MIN / 2;
  };

  Clock clock_;
  mutable std::mutex mutex_;
  std::array<Heard, sim::kDistrictsMax> heard_;
  TownClock town_clock_;
};

}  // namespace townsfolk::cluster
