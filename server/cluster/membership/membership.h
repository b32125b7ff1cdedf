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

// The last message that a holder sends in each tick.
struct Heartbeat {
  sim::DistrictId district = 0;
  // The epoch of the holder's lease.
  std::uint64_t epoch = 0;
  proto::Tick tick = 0;
  std::int64_t clock_us = 0;
  TownClock town_clock;
  // The holder has renewed its lease within the term, and is not about to give it up.
  bool sure = false;
  // The holder's server asks clients for tokens, so every gateway must ask too.
  bool guarded = false;
  std::uint32_t npcs = 0;
  std::uint32_t indoors = 0;
  std::uint32_t walking = 0;
  std::uint32_t spawned = 0;
  // The time of each phase of a tick, smoothed over about a second.
  std::array<float, sim::kPhaseNames.size()> phase_ms{};

  using Proto = pb::Heartbeat;
};

void map_fields(Heartbeat& value, pb::Heartbeat& message, Mapping mapping);

// The state of the cluster at one moment.
struct ClusterStatus {
  // Each district's last heartbeat. The epoch is 0 for a district that has never been heard.
  std::vector<Heartbeat> heartbeats;
  sim::DistrictSet live;
  // The live districts whose last heartbeat was `sure`.
  sim::DistrictSet sure;
  TownClock town_clock;

  bool all_live() const { return live.count() == heartbeats.size(); }
};

// What this process has heard about the districts' holders and the time. Any thread may use it.
class Membership {
 public:
  // A district that has not been heard for this long is silent.
  static constexpr std::int64_t kSilenceUs = 1'000'000;

  explicit Membership(std::int64_t now_us) : clock_(now_us) {}

  void hear(const Heartbeat& heartbeat, std::int64_t now_us);
  void hear(const TownClock& town_clock);
  ClusterStatus cluster_status(std::uint32_t districts, std::int64_t now_us) const;
  // Returns the time of the district's last `sure` heartbeat, or a time long ago if there was none.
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
