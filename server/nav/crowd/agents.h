#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "base/huge_pages.h"
#include "base/state_stream.h"
#include "server/nav/blocks/blocked_mesh.h"
#include "server/nav/crowd/agent_set.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/crowd/watch_map.h"

namespace townsfolk::nav {

// The length of a steering cycle, which is about a person's reaction time. A watched agent (one at
// full detail) chooses its velocity once a cycle, and moves in a straight line in between.
inline constexpr int kCycleTicks = 4;
inline constexpr float kCycleS = kCycleTicks * kStepS;
inline constexpr float kArriveMinM = 0.02F;
inline constexpr float kSpeedMinMS = 0.1F;
inline constexpr float kSpeedMaxMS = 8;

enum class Mode : std::uint8_t {
  kAbsent,
  kStanding,
  kAwaiting,
  kShuffling,  // Standing, but stepping out of another agent's way.
  kWalking,
  kCrossing,  // On an off-mesh link.
};

// The part of an agent that every step reads. Two fit in a cache line.
struct alignas(32) Body {
  // The position on Agents::mesh(). Turns and goals are on the whole mesh, so they stay valid when
  // blocks change.
  GroundPoint ground;
  glm::vec2 velocity{};
  // The preferred velocity, if nobody were in the way. Other agents steer by it.
  glm::vec<2, std::int16_t> intent_mm_s{};
  // For this many steps, the velocity reaches neither a polygon's edge nor the goal.
  std::uint8_t coast_ticks = 0;
  // For an unwatched walker: the low bits of the step at which `ground` was last updated.
  std::uint8_t moved_at = 0;
  // For an unwatched walker: the low bits of the step of its next update.
  std::uint8_t due_at = 0;
  Mode mode = Mode::kStanding;

  glm::vec2 at() const { return xz(ground.position); }
  glm::vec2 intent() const { return glm::vec2(intent_mm_s) * 0.001F; }
};

struct Turn {
  glm::vec2 at;
  std::uint32_t polygon : 30;
  std::uint32_t by_link : 1;
  // Crowd::go_by asked for this turn, so a walker does not skip it from far away.
  std::uint32_t requested : 1;
};

// What an agent does at the end of a link, if it got an order while it was on the link.
enum class OnLanding : std::uint8_t { kGoOn, kFindRoute, kStop };

// The part of an agent that is read once a steering cycle, or at a corner.
struct Walk {
  // Corner k is turns[k], and the goal comes after the last. A straight walk allocates nothing.
  std::unique_ptr<Turn[]> turns;
  std::uint32_t turn_count = 0;
  std::uint32_t next = 0;
  // The next corner, or a point beside it that keeps off the wall.
  glm::vec2 aim{};
  glm::vec2 facing{1, 0};
  float pace_m_s = 0;
  // The nearest that the agent has been to its aim.
  float best_m = 0;
  // The steering cycles since the agent last got nearer to its aim.
  std::uint16_t held_cycles = 0;
  // Rises while the agent is held up. At a limit, the agent counts as stuck.
  std::uint16_t frustration = 0;
  // How often the agent was pushed back round a corner or off its route. At a limit, it counts as
  // stuck.
  std::uint8_t setbacks = 0;
  // A rescued walker passes through others for this many steering cycles.
  std::uint8_t rescue_cycles = 0;
  // The agent is walking back to where it stood before it made way. Its arrival is not reported.
  bool returning : 1 = false;
  // As in Goal. Once it has reported its arrival, it is also `returning`.
  bool passes : 1 = false;
  OnLanding on_landing = OnLanding::kGoOn;
  GroundPoint goal;
  float arrive_m = 0;
  float settle_m = 0;
  float own_speed_m_s = 0;
  std::uint32_t id = 0;

  bool on_last_leg() const { return next == turn_count; }
  glm::vec2 corner(std::uint32_t k) const {
    return k < turn_count ? turns[k].at : xz(goal.position);
  }
  bool link_leads_to(std::uint32_t k) const { return k < turn_count && turns[k].by_link; }
};

// The state of all agents. In a parallel phase, a thread changes only the agent that it is working
// on, and marks other agents in the sets.
struct Agents {
  Agents(const Mesh& level, std::uint64_t world_seed);

  AgentIndex add(std::uint32_t id, const GroundPoint& at, float speed_m_s);
  void set_mode(AgentIndex agent, Mode mode);
  // Stops the agent, sets its mode, and drops its route.
  void halt(AgentIndex agent, Mode mode);
  void ask_for_route(AgentIndex agent);
  // Ends the walk, and reports the arrival unless the agent was only returning to its spot.
  void arrive(AgentIndex agent, bool reached = true);
  // Sends it there with no Arrival.
  void return_to(AgentIndex agent, const GroundPoint& spot);
  // Puts the agent at a point, standing.
  void place(AgentIndex agent, const GroundPoint& at);
  // Lets a standing agent step aside, either for a walker or away from another agent on the same
  // spot.
  void start_shuffling(AgentIndex agent, bool for_a_walker);
  // Schedules an unwatched walker's next long step, 1 to kLongStepTicks after its last.
  void schedule(AgentIndex agent, int ticks);
  void unschedule(AgentIndex agent);

  // The current ground: the whole mesh, or the blocked mesh if there are blocks.
  const Mesh& mesh() const { return *mesh_; }
  const BlockedMesh* blocks() const { return blocks_.get(); }
  // Replaces the blocked mesh, and returns the old one. The caller must move each body to the new
  // mesh.
  std::unique_ptr<const BlockedMesh> swap_blocks(std::unique_ptr<const BlockedMesh> fresh);
  GroundPoint to_whole(const GroundPoint& point) const {
    return blocks_ ? blocks_->to_whole(point) : point;
  }
  GroundPoint from_whole(const GroundPoint& point) const {
    return blocks_ ? blocks_->from_whole(point) : point;
  }
  bool is_on_a_block(AgentIndex agent) const {
    return blocks_ && blocks_->is_blocked(bodies[agent].ground);
  }

  GroundPoint whole_corner(const Walk& walk, std::uint32_t k) const {
    return k < walk.turn_count ? whole.ground(walk.turns[k].polygon, walk.turns[k].at) : walk.goal;
  }
  GroundPoint corner_ground(const Walk& walk, std::uint32_t k) const {
    return from_whole(whole_corner(walk, k));
  }
  std::size_t memory_bytes() const;

  // agents_saved.cpp. Reading the shared state makes everyone absent, until its own is read.
  void serialize_shared(StateStream& stream);
  void serialize(AgentIndex agent, StateStream& stream);

  const Mesh& whole;
  const std::uint64_t seed;
  // The most that rounding can shift a position in one step on this level.
  const float rounding_m;
  WatchMap watch_map;
  // The step counter. Only differences are used, so it may wrap.
  std::uint32_t now = 0;

  base::HugeVector<Body> bodies;
  base::HugeVector<Walk> walks;
  base::HugeVector<WatchCell> cells;
  // Each agent's value from Crowd::deflect, in 127ths.
  std::vector<std::int8_t> deflections;

  // Where each agent would stand, or would be going, if a block were not there.
  std::map<AgentIndex, GroundPoint> blocked_spots;

  // Sets that are derived from each agent's mode and cell.
  AgentSet present, awaiting, walking, shuffling, watched;
  // The unwatched walkers, by the step of their next update.
  std::array<AgentSet, kLongStepTicks> due;
  // `asking` agents have a goal that the route queue has not seen. `queued` agents are in that
  // queue.
  AgentSet asking, queued;
  // `nudged` agents stand in a walker's way. `jammed` agents are stuck against others in a narrow
  // place.
  AgentSet nudged, jammed;
  // `diverted` agents have a route around a block. `to_check` agents need their route checked
  // against the blocks. `to_reroute` agents may need a new route. `queued_long` agents wait for a
  // long search.
  AgentSet diverted, to_check, to_reroute, queued_long;
  // The sets that this step reports.
  AgentSet changed, arrived, unreachable, rescued;

 private:
  void clear();
  void serialize_body(Body& body, StateStream& stream) const;
  void serialize_walk(Walk& walk, StateStream& stream) const;
  static bool suit_each_other(const Body& body, const Walk& walk);

  template <typename Self, typename Visit>
  static void for_each_set(Self& self, Visit visit);

  std::unique_ptr<const BlockedMesh> blocks_;
  const Mesh* mesh_;
};

}  // namespace townsfolk::nav
