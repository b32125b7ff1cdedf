#pragma once

#include <cstdint>

#include "proto/changes.h"

namespace townsfolk::host {

// Converts changes from the town's ticks to the stream's ticks. The stream always has 20 ticks a
// second, and the town may have more or none. Clients then need not know the pace: a paused walker
// stands still, and at ten times the speed it walks ten times as fast.
struct Retiming {
  proto::Tick town_tick = 0;
  // The stream's tick at the same moment as `town_tick`.
  proto::Tick stream_tick = 0;
  // The town's ticks in each tick of the stream, from that moment on.
  std::uint32_t town_ticks_per_tick = 1;

  proto::Anchor anchor(const proto::Anchor& in_town) const;
  void apply(proto::Changes& changes) const;
};

}  // namespace townsfolk::host
