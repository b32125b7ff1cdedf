#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

using AgentIndex = std::uint32_t;

inline constexpr float kStepS = 0.05F;
// The longest that an unwatched walker goes without being moved.
inline constexpr int kLongStepTicks = 16;
// Further walks wait for a later step.
inline constexpr std::size_t kNewWalksPerStep = 8192;

// Those who stop first form a wall on the side that all come from, so later ones stop further off.
inline constexpr float kWalledOutSettle = 3;

struct Goal {
  GroundPoint point;
  // It has arrived once it is this near, with no turn left to make on the way. At least 2 cm.
  float arrive_m = 0.3F;
  // Held up by others this near, with no wall in between, it has arrived too. Behind a throng that
  // has already stopped, the part beyond `arrive_m` counts kWalledOutSettle times. Such a
  // throng may spill out of the door of a room that is much smaller than that.
  float settle_m = 1;
  // Multiplies its own speed.
  float pace = 1;
};

enum class MoveState : std::uint8_t { kAbsent, kStanding, kAwaitingRoute, kWalking };

// A body that agents walk round, but that the crowd does not move.
struct Player {
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
};

struct Arrival {
  AgentIndex agent = 0;
  // False if no route leads there. Either way the agent now stands.
  bool reached = true;
};

// Both lists are in order of index.
struct CrowdStep {
  std::vector<Arrival> arrivals;
  // Those present whose position, velocity or facing has changed since the step before, by this
  // step or by a call. One who stands may be here too, as it makes way for others.
  std::vector<AgentIndex> changed;
};

struct CrowdOptions {
  std::uint64_t seed = 0;
  // Searches stop for the step once they have cost this much, in the units of Route::work.
  std::uint32_t route_work_per_step = 120'000;
};

struct CrowdCounters {
  // As of the last step. The first two include those who stand but walk back to their spot.
  std::uint32_t walking = 0;
  std::uint32_t awaiting_route = 0;
  std::uint32_t at_full_detail = 0;
  std::uint32_t doors_taking_turns = 0;
  // Since the start.
  std::uint64_t routes_found = 0;
  std::uint64_t routes_unreachable = 0;
  std::uint64_t routes_round_blocks = 0;
  std::uint64_t route_work = 0;
  std::uint64_t stuck_rescues = 0;
};

}  // namespace townsfolk::nav
