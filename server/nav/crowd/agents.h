#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/huge_pages.h"
#include "base/state_stream.h"
#include "server/nav/blocks/blocked_mesh.h"
#include "server/nav/crowd/agent_set.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/crowd/watch_map.h"

namespace townsfolk::nav {

// A watched agent chooses its velocity once a beat, about a person's reaction time, and moves in a
// straight line at every step in between.
inline constexpr int kBeatTicks = 4;
inline constexpr float kBeatS = kBeatTicks * kStepS;
inline constexpr float kSpeedMinMS = 0.1F;
inline constexpr float kSpeedMaxMS = 8;

enum class Mode : std::uint8_t {
  kAbsent,
  kStanding,
  kAwaiting,
  kShuffling,  // stands, but is stepping out of somebody's way
  kWalking,
  kCrossing,  // is on an off-mesh link
};

// What every step reads: two to a cache line.
struct alignas(32) Body {
  // On Agents::mesh(). Turns and goals are on the whole mesh, so they outlast a change of blocks.
  GroundPoint ground;
  glm::vec2 velocity{};
  // How it would go if nobody were in the way, which is what others plan by.
  glm::vec<2, std::int16_t> intent_mm_s{};
  // For so many steps this velocity meets no polygon's edge and no goal.
  std::uint8_t coast_ticks = 0;
  // For unwatched walkers: the low bits of the step that `ground` is true for, and of the next.
  std::uint8_t moved_at = 0;
  std::uint8_t due_at = 0;
  Mode mode = Mode::kStanding;

  glm::vec2 at() const { return xz(ground.position); }
  glm::vec2 intent() const { return glm::vec2(intent_mm_s) * 0.001F; }
};

struct Turn {
  glm::vec2 at;
  std::uint32_t polygon : 30;
  std::uint32_t by_link : 1;
  // Crowd::go_by asked for this turn, so a walker does not cut it from far off.
  std::uint32_t requested : 1;
};

// What was asked of an agent while it was on a link.
enum class OnLanding : std::uint8_t { kGoOn, kFindRoute, kStop };

// What is read once a beat, or at a corner.
struct Walk {
  // Corner k is turns[k], and the goal comes after the last. A straight walk allocates nothing.
  std::unique_ptr<Turn[]> turns;
  std::uint32_t turn_count = 0;
  std::uint32_t next = 0;
  // The next corner, or a point beside it that keeps off the wall.
  glm::vec2 aim{};
  glm::vec2 facing{1, 0};
  float pace_m_s = 0;
  // The nearest that it has been to its aim, and the beats since it last got nearer.
  float best_m = 0;
  std::uint16_t held_beats = 0;
  // Rises while it is held up, until it counts as stuck.
  std::uint16_t frustration = 0;
  // How often it has been pushed back round a corner or off its route, which also counts.
  std::uint8_t setbacks = 0;
  // A rescued walker passes through others for so many beats.
  std::uint8_t rescue_beats = 0;
  // The goal is the spot where it stood before it made way, and nobody awaits its arrival.
  bool returning = false;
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

// The state of all agents. In a parallel phase a thread changes only the agent that it is working
// on, and tells of others through the sets.
struct Agents {
  Agents(const Mesh& level, std::uint64_t world_seed);

  AgentIndex add(std::uint32_t id, const GroundPoint& at, float speed_m_s);
  void set_mode(AgentIndex agent, Mode mode);
  // Brings it to rest in `mode`, and drops its route.
  void halt(AgentIndex agent, Mode mode);
  void ask_for_route(AgentIndex agent);
  // Ends the walk, and reports it if anybody is waiting to hear.
  void arrive(AgentIndex agent, bool reached = true);
  // Puts a standing agent on the ground afresh, or back on it.
  void place(AgentIndex agent, const GroundPoint& at);
  // Lets a standing agent step aside: for a walker, or else off somebody on the same spot.
  void start_shuffling(AgentIndex agent, bool for_a_walker);
  // The next long step of an unwatched walker, 1 to kLongStepTicks after its last.
  void schedule(AgentIndex agent, int ticks);
  void unschedule(AgentIndex agent);

  // The ground as it is now: the whole mesh, or its pieces among the blocks.
  const Mesh& mesh() const { return *mesh_; }
  const BlockedMesh* blocks() const { return blocks_.get(); }
  // Returns the earlier ones. The caller must move each body to the new mesh.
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
  void carry_traveller(AgentIndex agent, StateStream& stream);

  const Mesh& whole;
  const std::uint64_t seed;
  // The most that rounding can shift a position in one step on this level.
  const float rounding_m;
  WatchMap watch_map;
  // Counts steps. Only differences are used, so it may wrap.
  std::uint32_t now = 0;

  base::HugeVector<Body> bodies;
  base::HugeVector<Walk> walks;
  base::HugeVector<Cell> cells;
  // Of Crowd::deflect, in 127ths.
  std::vector<std::int8_t> deflections;

  // These follow from the mode and the cell.
  AgentSet present, awaiting, walking, shuffling, watched;
  std::array<AgentSet, kLongStepTicks> due;
  // Has a goal that the route queue has not seen; has a place in that queue.
  AgentSet asking, queued;
  // Stands in a walker's way; is stuck against others in a narrow place.
  AgentSet nudged, jammed;
  // Its route goes round a block; is to be checked against the blocks; may be worth replacing;
  // waits for a long search.
  AgentSet diverted, doubting, rethinking, queued_long;
  // To be reported by this step.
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
