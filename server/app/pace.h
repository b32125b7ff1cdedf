#pragma once

#include <cstdint>

#include "proto/changes.h"

namespace townsfolk::app {

inline constexpr std::uint32_t kSpeedMax = 60;

// The stream always has 20 ticks a second. The town may have more, or none.
struct Pace {
  bool paused = false;
  std::uint32_t speed = 1;

  std::uint32_t town_ticks_per_tick() const { return paused ? 0 : speed; }
};

// Turns the town's ticks into the stream's, so that no client needs to know of the pace: a paused
// walker stands, and one at ten times the speed walks ten times as fast.
struct Retiming {
  // One moment, by the two counts.
  proto::Tick town_tick = 0;
  proto::Tick stream_tick = 0;
  // From that moment on.
  std::uint32_t town_ticks_per_tick = 1;

  proto::Anchor anchor(const proto::Anchor& in_town) const;
  void apply(proto::Changes& changes) const;
};

}  // namespace townsfolk::app
