#include "server/cluster/membership/membership.h"

#include <algorithm>

#include "server/cluster/transport/codec.h"

namespace townsfolk::cluster {

void Heartbeat::serialize(StateStream& stream) {
  serialize_district(district, stream);
  serialize_cluster_tick(tick, stream);
  serialize_clock_us(clock_us, stream);
  stream.fields(epoch, town_clock, sure, guarded, npcs, indoors, walking, spawned, phase_ms);
}

void Membership::hear(const Heartbeat& heartbeat, std::int64_t now_us) {
  const std::lock_guard lock(mutex_);
  Heard& heard = heard_[heartbeat.district];
  if (heartbeat.epoch < heard.heartbeat.epoch) return;
  heard = {heartbeat, now_us, heartbeat.sure ? now_us : heard.sure_at_us};
  town_clock_ = std::max(town_clock_, heartbeat.town_clock);
  clock_.hear(heartbeat.clock_us, now_us);
}

void Membership::hear(const TownClock& town_clock) {
  const std::lock_guard lock(mutex_);
  town_clock_ = std::max(town_clock_, town_clock);
}

ClusterStatus Membership::cluster_status(std::uint32_t districts, std::int64_t now_us) const {
  const std::lock_guard lock(mutex_);
  ClusterStatus cluster_status{.town_clock = town_clock_};
  cluster_status.heartbeats.reserve(districts);
  for (sim::DistrictId district = 0; district < districts; ++district) {
    cluster_status.heartbeats.push_back(heard_[district].heartbeat);
    cluster_status.live[district] = now_us - heard_[district].at_us < kSilenceUs;
    cluster_status.sure[district] =
        cluster_status.live[district] && heard_[district].heartbeat.sure;
  }
  return cluster_status;
}

std::int64_t Membership::sure_at_us(sim::DistrictId district) const {
  const std::lock_guard lock(mutex_);
  return heard_[district].sure_at_us;
}

}  // namespace townsfolk::cluster
