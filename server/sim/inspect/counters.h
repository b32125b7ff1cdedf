#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/crowd/crowd_types.h"
#include "server/sim/town/metric.h"

namespace townsfolk::sim {

struct Counters {
  // By index into WorldInfo::activities. Entry 0 counts those on their way, or waiting.
  std::vector<std::uint32_t> npcs_by_activity;
  std::uint32_t indoors = 0;
  std::uint32_t waiting_for_room = 0;
  std::uint32_t open_events = 0;
  std::uint32_t slots_held = 0;
  // The counts from here on are totals since the start.
  std::uint64_t interest_enters = 0;
  std::uint64_t interest_leaves = 0;
  std::uint64_t greetings = 0;
  std::uint64_t tree_ticks = 0;
  std::uint64_t tree_faults = 0;
  nav::CrowdCounters crowd;
  std::vector<Metric> measures;  // The modules'.

  // Adds the counters of another district of the same world.
  Counters& operator+=(const Counters& other);
};

}  // namespace townsfolk::sim
