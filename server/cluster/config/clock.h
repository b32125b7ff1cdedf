#pragma once

#include <atomic>
#include <cstdint>

#include "cognition/schedule/calendar.h"
#include "proto/commands.h"
#include "server/cluster/proto/records.pb.h"
#include "server/cluster/transport/codec.h"

namespace townsfolk::cluster {

// The cluster's real time, from which the stream's ticks follow. Each process counts it with its
// own steady clock, and jumps forward when it hears a process that is ahead. So machines need not
// agree on the time of day, and no time passes while no process runs. Any thread may use it.
class Clock {
 public:
  static constexpr std::int64_t kUsPerTick = 1'000'000 / proto::kTicksPerSecond;

  explicit Clock(std::int64_t now_us) : zero_us_(now_us) {}

  void hear(std::int64_t clock_us, std::int64_t now_us) {
    std::int64_t zero_us = zero_us_;
    while (now_us - clock_us < zero_us &&
           !zero_us_.compare_exchange_weak(zero_us, now_us - clock_us)) {
    }
  }
  std::int64_t clock_us(std::int64_t now_us) const { return now_us - zero_us_; }
  // Returns the last tick that is due.
  proto::Tick tick_at(std::int64_t now_us) const { return clock_us(now_us) / kUsPerTick; }
  std::int64_t due_us(proto::Tick tick) const { return zero_us_ + tick * kUsPerTick; }

 private:
  std::atomic<std::int64_t> zero_us_;
};

// How the town's ticks and its calendar follow from the stream's ticks. When two differ, the one
// that was set later is used.
struct TownClock {
  // The stream's tick at which this clock was set.
  proto::Tick set_at = 0;
  // The town's tick at `set_at`.
  proto::Tick town_tick = 0;
  // The calendar at `set_at`.
  schedule::Moment moment;
  bool paused = false;
  std::uint32_t speed = 1;

  auto operator<=>(const TownClock&) const = default;

  proto::Tick town_tick_at(proto::Tick stream_tick) const {
    return town_tick + (paused || stream_tick < set_at ? 0 : (stream_tick - set_at) * speed);
  }
  schedule::Moment moment_at(proto::Tick of_town, std::int64_t ticks_per_day) const;
};

void map_fields(TownClock& value, pb::TownClock& message, Mapping mapping);

inline proto::GameTime game_time_of(schedule::Moment moment) {
  return {moment.day(), moment.time_ms() / 1000.0};
}

}  // namespace townsfolk::cluster
