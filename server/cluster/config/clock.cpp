#include "server/cluster/config/clock.h"

#include "server/cluster/transport/codec.h"

namespace townsfolk::cluster {

schedule::Moment TownClock::moment_at(proto::Tick of_town, std::int64_t ticks_per_day) const {
  schedule::Calendar calendar(moment, ticks_per_day);
  calendar.set(town_tick, moment);
  return calendar.at(of_town);
}

void TownClock::serialize(StateStream& stream) {
  constexpr std::int64_t kMomentMaxMs = std::int64_t{1} << 56;
  constexpr std::uint32_t kSpeedMax = 60;
  serialize_cluster_tick(set_at, stream);
  serialize_cluster_tick(town_tick, stream);
  stream.field_within(moment.ms, 0, kMomentMaxMs, "the calendar");
  stream.fields(paused);
  stream.field_within(speed, 1, kSpeedMax, "the speed");
}

}  // namespace townsfolk::cluster
