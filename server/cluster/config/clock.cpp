#include "server/cluster/config/clock.h"

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

schedule::Moment TownClock::moment_at(proto::Tick of_town, std::int64_t ticks_per_day) const {
  schedule::Calendar calendar(moment, ticks_per_day);
  calendar.set(town_tick, moment);
  return calendar.at(of_town);
}

void map_fields(TownClock& value, pb::TownClock& message, Mapping mapping) {
  constexpr std::int64_t kMomentMaxMs = std::int64_t{1} << 56;
  constexpr std::uint32_t kSpeedMax = 60;
  TOWNSFOLK_MAP(set_at, town_tick, paused, speed);
  TOWNSFOLK_MAP_AS(moment_ms, value.moment.ms);
  check_tick(value.set_at, mapping);
  check_tick(value.town_tick, mapping);
  mapping.require(value.moment.ms >= 0 && value.moment.ms <= kMomentMaxMs, "the calendar");
  mapping.require(value.speed >= 1 && value.speed <= kSpeedMax, "the speed");
}

}  // namespace townsfolk::cluster
