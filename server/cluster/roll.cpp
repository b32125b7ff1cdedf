#include "server/cluster/roll.h"

#include <algorithm>

#include "server/cluster/codec.h"

namespace townsfolk::cluster {

void Pulse::carry_state(StateStream& stream) {
  carry_district(district, stream);
  carry_cluster_tick(tick, stream);
  carry_clock_us(clock_us, stream);
  stream.carry(epoch, tempo, sure, guarded, npcs, indoors, walking, spawned, phase_ms);
}

void Roll::hear(const Pulse& pulse, std::int64_t now_us) {
  const std::lock_guard lock(mutex_);
  Heard& heard = heard_[pulse.district];
  if (pulse.epoch < heard.pulse.epoch) return;
  heard = {pulse, now_us, pulse.sure ? now_us : heard.sure_at_us};
  tempo_ = std::max(tempo_, pulse.tempo);
  clock_.hear(pulse.clock_us, now_us);
}

void Roll::hear(const Tempo& tempo) {
  const std::lock_guard lock(mutex_);
  tempo_ = std::max(tempo_, tempo);
}

Standing Roll::standing(std::uint32_t districts, std::int64_t now_us) const {
  const std::lock_guard lock(mutex_);
  Standing standing{.tempo = tempo_};
  standing.pulses.reserve(districts);
  for (sim::DistrictId district = 0; district < districts; ++district) {
    standing.pulses.push_back(heard_[district].pulse);
    standing.live[district] = now_us - heard_[district].at_us < kSilenceUs;
    standing.sure[district] = standing.live[district] && heard_[district].pulse.sure;
  }
  return standing;
}

std::int64_t Roll::sure_at_us(sim::DistrictId district) const {
  const std::lock_guard lock(mutex_);
  return heard_[district].sure_at_us;
}

}  // namespace townsfolk::cluster
