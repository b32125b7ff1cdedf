#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/blocks/block.h"
#include "server/nav/crowd/body_kind.h"
#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

using AgentIndex = std::uint32_t;

inline constexpr float kStepS = 0.05F;
// The most steps between two updates of an unwatched walker.
inline constexpr int kLongStepTicks = 127;
// The furthest that an unwatched walker goes between two updates, apart from one step.
inline constexpr float kLongStepM = 7.5F;
// The most walks that start in one step. The others wait for a later step.
inline constexpr std::size_t kNewWalksPerStep = 8192;

// Multiplies the settling distance behind a standing crowd. The first agents to stop form a wall,
// so later ones must stop further away.
inline constexpr float kWalledOutSettle = 3;

struct WalkGoal {
  GroundPoint point;
  // The agent has arrived once it is this near, with no turn left to make. At least 2 cm.
  float arrive_m = 0.3F;
  // An agent that others hold up this near, with no wall in between, has arrived too. Behind a
  // standing crowd, the part beyond `arrive_m` counts kWalledOutSettle times. Such a crowd may
  // spill out of the door of a room that is much smaller than that.
  float settle_m = 1;
  // Multiplies the agent's own speed.
  float pace = 1;
  // The goal is a point on the way to others. A watched walker reports its arrival and goes on to
  // the very point, so that it does not halt if it is given the next goal within a few steps.
  bool passes = false;
};

// A walk to a goal by way of these turns. If any leg is not a straight walk, the usual route is
// taken.
struct Trip {
  WalkGoal goal;
  std::vector<GroundPoint> turns;
};

// One walker of a formation. Offsets are (forward, right), in metres.
struct FormationPlace {
  AgentIndex agent = 0;
  // The earlier walker to whom the offset is relative. The leader names itself.
  AgentIndex anchor = 0;
  // An earlier walker whom this one must not pass, or else itself.
  AgentIndex after = 0;
  glm::vec2 offset{};
  // How far behind its anchor it walks where there is no room at the side.
  float in_file_m = 0;
  // It walks on whichever side of its anchor it is, and moves forward in a crowd.
  bool is_abreast = false;
};

enum class MoveState : std::uint8_t { kAbsent, kStanding, kAwaitingRoute, kWalking };

// A body that agents walk round, but that the crowd does not move.
struct Player {
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
};

// Ground that a client may be looking at. A square with a NaN or a negative reach is ignored.
struct WatchedSquare {
  // (x, z).
  glm::vec2 centre{};
  // Half of the square's side.
  float reach_m = 0;
};
// With no value, all ground is watched.
using WatchedGround = std::optional<std::span<const WatchedSquare>>;

// Where an agent is, and how it goes on.
struct Motion {
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
  // Unless it gets an order, it keeps this velocity until a step lists it as changed. That is at
  // most so many steps from now. 0 for an agent at rest.
  int straight_ticks = 0;

  glm::vec3 position_after(int ticks) const { return position + velocity_m_s * (kStepS * ticks); }
};

struct Located {
  glm::vec3 position;
  AgentIndex agent;
};

struct MeasuredWalk {
  // Infinite if the search found no way, or ran out of work.
  float length_m = INFINITY;
  // As Route::work.
  std::uint32_t work = 0;
  // Whether a block or a gate lies on the usual route.
  bool is_diverted = false;
};

struct Arrival {
  AgentIndex agent = 0;
  // False if no route leads to the goal. Either way the agent now stands.
  bool reached = true;
};

// The results of one step. The lists are in order of index.
struct CrowdStep {
  std::vector<Arrival> arrivals;
  // The present agents whose motion has been updated since the previous step, in this step or by a
  // call. All others have kept their velocity and their facing, and have moved at that velocity.
  std::vector<AgentIndex> changed;
  // Those whom a call has taken off their seats since the previous step.
  std::vector<AgentIndex> unseated;
};

struct CrowdOptions {
  std::uint64_t seed = 0;
  // Searches stop for the step once they have cost this much, in the units of Route::work.
  std::uint32_t route_work_per_step = 120'000;
  // At most kGatesMax. All are open at first.
  std::vector<Block> gates;
  // From 1 to kBodyKindsMax. An agent is of the first, until Crowd::set_body() gives it another.
  std::vector<BodyKind> kinds{BodyKind()};
};

struct CrowdCounters {
  // Counts at the last step. The first two include standing agents that walk back to their spot.
  std::uint32_t walking = 0;
  std::uint32_t awaiting_route = 0;
  std::uint32_t at_full_detail = 0;
  std::uint32_t doors_taking_turns = 0;
  // Totals since the start.
  std::uint64_t routes_found = 0;
  std::uint64_t routes_unreachable = 0;
  std::uint64_t routes_round_blocks = 0;
  std::uint64_t route_work = 0;
  std::uint64_t stuck_rescues = 0;
};

}  // namespace townsfolk::nav
