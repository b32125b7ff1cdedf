#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <type_traits>
#include <vector>

#include "aoi/prefetch.h"
#include "base/aligned_allocator.h"
#include "base/state_stream.h"
#include "server/nav/crowd/agent_set.h"
#include "server/nav/crowd/agent_tiles.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/crowd/surface.h"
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
  kSeated,  // It makes way for nobody, and may be off the mesh. Its goal is where it gets off.
  kAwaiting,
  kShuffling,  // Standing, but stepping out of another agent's way.
  kWalking,
  kCrossing,  // On an off-mesh link, or between a seat and the ground.
};

// The part of an agent that others read. Two fit in a cache line. A body moves in a straight line
// between two updates, so no step needs to write its position.
struct alignas(32) Body {
  // The position at step `moved_at`, on Surface::mesh(). Turns and goals are on the whole mesh, so
  // they stay valid when blocks change.
  GroundPoint ground;
  glm::vec2 velocity{};
  // The preferred velocity, if nobody were in the way. Other agents steer by it.
  glm::vec<2, std::int16_t> intent_mm_s{};
  // For this many steps after `moved_at`, the velocity reaches neither a polygon's edge nor the
  // goal.
  std::uint8_t coast_ticks = 0;
  // The low bits of the step at which `ground` was last updated.
  std::uint8_t moved_at = 0;
  // While it moves: the low bits of the step by which it is updated again.
  std::uint8_t due_at = 0;
  Mode mode = Mode::kStanding;

  glm::vec2 at() const { return xz(ground.position); }
  glm::vec2 at_after(int ticks) const { return at() + velocity * (kStepS * ticks); }
  glm::vec2 intent() const { return glm::vec2(intent_mm_s) * 0.001F; }
};

struct Turn {
  glm::vec2 at;
  std::uint32_t polygon : 30;
  std::uint32_t by_link : 1;
  // Crowd::go_by asked for this turn, so a walker does not skip it from far away.
  std::uint32_t requested : 1;
};

// The turns of a route. A stroll has few, and so allocates nothing.
struct Turns {
  Turn* data() { return many != nullptr ? many : few.data(); }
  const Turn* data() const { return many != nullptr ? many : few.data(); }
  Turn& operator[](std::size_t k) { return data()[k]; }
  const Turn& operator[](std::size_t k) const { return data()[k]; }

  std::array<Turn, 4> few{};
  // Null if the turns fit in `few`. The Agents own the array, so that a Walk is copied as bytes.
  Turn* many = nullptr;
};

// What an agent does at the end of a link, if it got an order while it was on the link.
enum class OnLanding : std::uint8_t { kGoOn, kFindRoute, kStop, kSit };

// The part of an agent that is read once a steering cycle, or at a corner. It fills two cache
// lines.
struct alignas(64) Walk {
  // Corner k is turns[k], and the goal comes after the last.
  Turns turns;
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
  // The body is too wide to stand at its goal, which lies outside the goal's polygon.
  bool lacks_room : 1 = false;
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

static_assert(sizeof(Walk) == 128 && std::is_trivially_copyable_v<Walk>);

// How a walker keeps its place in a formation during one steering cycle.
struct Guide {
  // A unit vector.
  glm::vec2 heading{};
  float speed_m_s = 0;
  // Towards left_of(heading).
  float aside_m_s = 0;
  // For one who walks abreast: 1 or -1 by its side, in the sense of `aside_m_s`. Otherwise 0.
  float wing = 0;
};

// What a reader of an agent's exact state has from Crowd::preset().
enum class Preset : std::uint8_t { kNothing, kFacing, kFacingAndTrip };

// The state of all agents. In a parallel phase, a thread changes only the agent that it is working
// on, and marks other agents in the sets.
struct Agents {
  Agents(const Router& router, const CrowdOptions& options);
  Agents(const Agents&) = delete;
  Agents& operator=(const Agents&) = delete;
  ~Agents();

  AgentIndex add(std::uint32_t id, const GroundPoint& at, float speed_m_s);
  void set_body(AgentIndex agent, std::uint8_t kind, float radius_m);
  void set_mode(AgentIndex agent, Mode mode);
  // Stops the agent where it is now, sets its mode, and drops its route.
  void halt(AgentIndex agent, Mode mode);
  // Drops the walk's turns, and makes room for so many. Set them at once, and never change them.
  void reset_turns(Walk& walk, std::uint32_t count = 0);
  // Frees a bounded number of the turns that were dropped while a copy might read them.
  void free_retired_turns();
  void ask_for_route(AgentIndex agent);
  // Ends the walk, and reports the arrival unless the agent was only returning to its spot.
  void arrive(AgentIndex agent, bool reached = true);
  // Sends it there with no Arrival.
  void return_to(AgentIndex agent, const GroundPoint& spot);
  // Puts the agent at a point, standing or absent. Not for a parallel phase.
  void place(AgentIndex agent, const GroundPoint& at, Mode mode);
  // Lets a standing agent step aside, either for a walker or away from another agent on the same
  // spot.
  void start_shuffling(AgentIndex agent, bool for_a_walker);

  // Whether the agent is on a seat, or is moving onto one.
  bool has_seat(AgentIndex agent) const {
    return bodies[agent].mode == Mode::kSeated || walks[agent].on_landing == OnLanding::kSit;
  }
  // The ground on which the agent will be when it has left its link or its seat.
  GroundPoint firm_ground(AgentIndex agent) const {
    const Walk& walk = walks[agent];
    if (has_seat(agent)) return surface(agent).from_whole(walk.goal);
    return bodies[agent].mode == Mode::kCrossing ? corner_ground(walk, walk.next)
                                                 : ground(bodies[agent]);
  }
  // Null unless the agent walks in a formation.
  const Guide* guide(AgentIndex agent) const {
    return !guides.empty() && in_formation.contains(agent) ? &guides[agent] : nullptr;
  }

  // Where the body is in this step.
  GroundPoint ground(const Body& body) const { return ground_after(body, ticks_behind(body)); }
  // The same without the polygon. On flat ground it does not read the mesh.
  glm::vec3 coordinates(const Body& body) const {
    if (!is_flat) return ground(body).position;
    const glm::vec2 at = body.at_after(ticks_behind(body));
    return {at.x, body.ground.position.y, at.y};
  }
  int ticks_behind(const Body& body) const {
    return static_cast<std::uint8_t>(now - body.moved_at);
  }
  // Moves Body::ground on along the velocity by so many steps.
  void advance(Body& body, int ticks) const {
    body.ground = ground_after(body, ticks);
    body.coast_ticks -= std::min<int>(ticks, body.coast_ticks);
    body.moved_at += ticks;
  }
  // Makes Body::ground the position in this step.
  void catch_up(AgentIndex agent) { advance(bodies[agent], ticks_behind(bodies[agent])); }
  // The agent is updated so many steps from now, from 1 to kLongStepTicks, in place of any other
  // time.
  void schedule(AgentIndex agent, int ticks) { due[agent] = due_mark(now + ticks); }
  // The value in `due` of an agent that is updated in that step. It is never 0.
  static std::uint8_t due_mark(std::uint32_t step) { return step | (kLongStepTicks + 1); }
  // Puts the agent in the right list of `tiles`. Not for a parallel phase.
  void refile(AgentIndex agent) { tiles.file(agent, cells[agent], present.contains(agent)); }
  // Visits lists that hold every agent in the box once, and some that are near it.
  template <typename Visit>
  void for_each_list(glm::vec2 low, glm::vec2 high, bool are_present, const Visit& visit) const {
    constexpr float kUnfiledM = kSpeedMaxMS * kCycleS * 1.25F;
    tiles.for_each_list(watch_map.nearest_cell(low - kUnfiledM),
                        watch_map.nearest_cell(high + kUnfiledM), are_present, visit);
  }
  // Starts to fetch all that an update of the agent reads.
  void prefetch(AgentIndex agent) const {
    aoi::prefetch(&bodies[agent]);
    aoi::prefetch(&walks[agent]);
    aoi::prefetch(&walks[agent].id);
    aoi::prefetch(&cells[agent]);
  }

  // A Body or a Walk stands for its agent here, so it must be an item of `bodies` or `walks`.
  const Surface& surface(AgentIndex agent) const {
    return kinds.empty() ? surfaces.front() : surfaces[kinds[agent]];
  }
  const Surface& surface(const Body& body) const {
    return surface(static_cast<AgentIndex>(&body - bodies.data()));
  }
  const Surface& surface(const Walk& walk) const {
    return surface(static_cast<AgentIndex>(&walk - walks.data()));
  }
  const Mesh& mesh(const Body& body) const { return surface(body).mesh(); }
  // Where the agent was at its last update, on its whole mesh.
  GroundPoint whole_ground(AgentIndex agent) const {
    return surface(agent).to_whole(bodies[agent].ground);
  }
  bool is_on_a_block(AgentIndex agent) const {
    const BlockedMesh* blocks = surface(agent).blocks();
    return blocks != nullptr && blocks->is_blocked(bodies[agent].ground);
  }

  GroundPoint whole_corner(const Walk& walk, std::uint32_t k) const {
    if (k >= walk.turn_count) return walk.goal;
    return surface(walk).whole().ground(walk.turns[k].polygon, walk.turns[k].at);
  }
  GroundPoint corner_ground(const Walk& walk, std::uint32_t k) const {
    return surface(walk).from_whole(whole_corner(walk, k));
  }
  std::size_t memory_bytes() const;

  // agents_saved.cpp. Reading the shared state makes everyone absent, until its own is read.
  void serialize_shared(StateStream& stream);
  // A writer leaves out what `preset` says that the reader has already.
  void serialize(AgentIndex agent, StateStream& stream, Preset preset);
  // Copies all that serialize() and the questions about one agent read, except the blocks. The long
  // routes stay the original's, and may be read while its `turn_readers` is above 0.
  void copy_from(const Agents& original);

  // One for each kind of body.
  std::vector<Surface> surfaces;
  // The box round all of them.
  const Bounds bounds;
  const bool is_flat;
  const std::uint64_t seed;
  // The most that rounding can shift a position in one step on this level.
  const float rounding_m;
  WatchMap watch_map;
  // The step counter. Only differences are used, so it may wrap.
  std::uint32_t now = 0;
  mutable std::atomic<int> turn_readers = 0;

  base::AlignedVector<Body> bodies;
  base::AlignedVector<Walk> walks;
  // Each agent's cell at its last update. A watched agent may be one steering cycle's walk from
  // there. An unwatched walker may be in another cell, but only in the same tile.
  base::AlignedVector<WatchCell> cells;
  // The due_mark of each agent's next update, or 0. Steering updates a watched agent without one.
  base::AlignedVector<std::uint8_t> due;
  // It is derived from `cells` and `present`.
  AgentTiles tiles{watch_map.last_cell()};
  // Each agent's value from Crowd::deflect, in 127ths.
  base::AlignedVector<std::int8_t> deflections;
  // Each agent's kind, and how far its radius exceeds the usual. Each list is empty while all of
  // its values would be 0.
  std::vector<std::uint8_t> kinds;
  std::vector<std::int8_t> extra_radii_cm;

  // Set in each step for those of `in_formation` who steer in it. Empty until there is one.
  std::vector<Guide> guides;
  // Where each agent would stand, or would be going, if a block were not there.
  std::map<AgentIndex, GroundPoint> blocked_spots;

  // Sets that are derived from each agent's mode and cell.
  AgentSet present, awaiting, walking, shuffling, watched;
  // The agents whose cell has moved to another tile in this step.
  AgentSet to_refile;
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
  // `awaiting_leader` agents will take the route of their formation's leader.
  AgentSet in_formation, awaiting_leader;
  // As Crowd::set_firm().
  AgentSet firm;
  // The sets that this step reports.
  AgentSet changed, arrived, unreachable, rescued, unseated;

 private:
  GroundPoint ground_after(const Body& body, int ticks) const {
    if (ticks == 0 || body.velocity == glm::vec2(0)) return body.ground;
    const glm::vec2 at = body.at_after(ticks);
    return ticks <= body.coast_ticks ? mesh(body).ground(body.ground.polygon, at)
                                     : mesh(body).slide(body.ground, at);
  }
  void clear();
  void serialize_goal(Walk& walk, bool lacks_room, StateStream& stream) const;
  void serialize_turns(Walk& walk, StateStream& stream, Preset preset);
  void serialize_predicted(AgentIndex agent, StateStream& stream);
  void check_agent(AgentIndex agent, const StateStream& stream) const;
  static bool suit_each_other(const Body& body, const Walk& walk);

  template <typename Self, typename Visit>
  static void for_each_set(Self& self, Visit visit);

  bool is_copy_ = false;
  std::mutex retired_mutex_;
  std::vector<std::unique_ptr<Turn[]>> retired_turns_;
};

}  // namespace townsfolk::nav
