#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "server/app/pacer.h"
#include "server/sim/simulation.h"

namespace townsfolk::app {

// All that the tick's thread hands to the network's.
struct TickReport {
  proto::Changes changes;
  std::optional<proto::Truth> truth;
  sim::Counters counters;
  Pacer::Start start{};
  std::int64_t duration_us = 0;
  std::array<std::int64_t, sim::kPhaseNames.size()> phase_us{};
  // The town is paused, and the changes hold only what commands did.
  bool idle = false;
  // False if the town is paused and got no command, so that the last counters still hold.
  bool has_counters = true;
};

}  // namespace townsfolk::app
