#pragma once

#include <atomic>
#include <cstdint>

#include "cognition/schedule/calendar.h"
#include "proto/commands.h"
#include "server/cluster/proto/records.pb.h"
#include "server/cluster/transport/codec.h"

namespace townsfolk::cluster {

// The cluster's count of real time, and so of the stream's ticks. Each process runs its own from
// its steady clock, and puts it forward to any that it hears is ahead. So machines need not agree
// on the time of day, and while no process runs, no time passes. Any thread may use it.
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
  // The last that has fallen due.
  proto::Tick tick_at(std::int64_t now_us) const { return clock_us(now_us) / kUsPerTick; }
  std::int64_t due_us(proto::Tick tick) const { return zero_us_ + tick * kUsPerTick; }

 private:
  std::atomic<std::int64_t> zero_us_;
};

// How the town's ticks and its calendar follow from the stream's. Of two, the later holds.
struct TownClock {
  // One moment, by the stream's count, the town's, and the calendar.
  proto::Tick set_at = 0;
  proto::Tick town_tick = 0;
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
