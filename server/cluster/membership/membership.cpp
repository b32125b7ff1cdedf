#include "server/cluster/membership/membership.h"

#include <algorithm>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

void map_fields(Heartbeat& value, pb::Heartbeat& message, Mapping mapping) {
  TOWNSFOLK_MAP(district, epoch, tick, clock_us, town_clock, sure, guarded, npcs, indoors, walking,
                spawned, phase_ms);
  check_district(value.district, mapping);
  check_tick(value.tick, mapping);
  check_clock_us(value.clock_us, mapping);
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
  ClusterStatus status{.town_clock = town_clock_};
  status.heartbeats.reserve(districts);
  for (sim::DistrictId district = 0; district < districts; ++district) {
    status.heartbeats.push_back(heard_[district].heartbeat);
    status.live[district] = now_us - heard_[district].at_us < kSilenceUs;
    status.sure[district] = status.live[district] && heard_[district].heartbeat.sure;
  }
  return status;
}

std::int64_t Membership::sure_at_us(sim::DistrictId district) const {
  const std::lock_guard lock(mutex_);
  return heard_[district].sure_at_us;
}

}  // namespace townsfolk::cluster
