#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/state_stream.h"
#include "server/nav/blocks/block.h"
#include "server/nav/crowd/agent_set.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Everybody who stands or walks on a level. One step() is a twentieth of a second: routes,
// avoidance and the ground. It runs in the caller's oneTBB arena, and gives the same results on
// any number of threads and any vector width. All other calls are made between steps.
class Crowd {
 public:
  enum class Whom : std::uint8_t { kPresent, kPresentAndAbsent };

  // The router, its mesh and those of the kinds must outlive the crowd. All points that go in or
  // out are on this router's mesh, whatever a body's size: see Surface::to_level().
  explicit Crowd(const Router& router, const CrowdOptions& options = {});
  Crowd(Crowd&&) noexcept;
  Crowd& operator=(Crowd&&) noexcept;
  ~Crowd();

  void reserve(std::size_t agents);
  // Indices count up from 0. The id is permanent, and settles ties and personal habits.
  AgentIndex add(std::uint32_t id, const GroundPoint& at, float speed_m_s);
  // Gives an absent agent's index to somebody else.
  void reassign(std::size_t agent, std::uint32_t id, float speed_m_s);
  // Gives the agent one of CrowdOptions::kinds, and the radius by which it avoids others. With
  // another kind it stops. This is not saved, so call it again before the agent's state is read.
  void set_body(std::size_t agent, std::uint8_t kind, float radius_m = kBodyRadiusM);
  std::size_t size() const;

  // Replaces any earlier goal, and makes an absent agent present. One Arrival follows, at the
  // earliest from the next step, unless another of these calls for the agent comes first.
  void go(std::size_t agent, const WalkGoal& goal);
  void go_by(std::size_t agent, const Trip& trip);
  // One who stands firm makes way for no walker. This is not saved.
  void set_firm(std::size_t agent, bool is_firm);
  // Walks there with no Arrival, and counts as standing meanwhile.
  void return_to(std::size_t agent, const GroundPoint& spot);
  // One who is on an off-mesh link stops at its end.
  void stop(std::size_t agent);
  // Moves the agent from beside a seat onto it, and an Arrival follows. The seat may be off the
  // mesh, but is inside its box. The agent makes way for nobody, and its next walk starts with the
  // way back to `beside`.
  void sit_down(std::size_t agent, const GroundPoint& beside, glm::vec2 seat);
  // The same at once, and with no Arrival.
  void put_on_seat(std::size_t agent, const GroundPoint& beside, glm::vec2 seat, glm::vec2 facing);
  // Moves one who has a seat back to the ground, with no Arrival.
  void get_up(std::size_t agent);
  bool is_seated(std::size_t agent) const;
  // These agents keep their places round the first while they walk, until they are given others or
  // leave. When one leaves, the others need new places or must leave too. This is not saved.
  void form(std::span<const FormationPlace> places);
  void leave_formation(std::size_t agent);
  // As go(), for one in a formation. It takes the route of the leader, if that leads to its goal.
  void go_with_leader(std::size_t agent, const WalkGoal& goal);
  // Also stops. An absent agent stays absent.
  void teleport(std::size_t agent, const GroundPoint& to);
  // A direction (x, z) of any length. It holds until the next walk. Zero is ignored, and so is a
  // call for one who is seated.
  void face(std::size_t agent, glm::vec2 direction);
  // How far it leans off its way, as the tangent of an angle from -1 to 1. It holds until it is set
  // again. Several threads may call this, for different agents.
  void deflect(std::size_t agent, float tangent);
  // The absent, such as those indoors, cost nothing and block nobody. Leaving also stops.
  void set_present(std::size_t agent, bool present);

  // From the next step on, nobody walks on these, and any earlier ones are gone. Walkers find
  // another way, or arrive with none, and those who stand on one step off it.
  void set_blocks(std::vector<Block> blocks);
  // From the next step on, each of these is a block for the kinds that it stops.
  void set_shut_gates(GateSet gates);
  // Whether the agent's size, a block or a gate makes its ground differ from the level's.
  bool has_own_ground(std::size_t agent) const;
  // The next four heed the agent's size, and the blocks and gates of the last step. False means
  // that a walk would find no way. A wide body may stop `within_m` short of a point.
  bool may_reach(std::size_t agent, const GroundPoint& from, const GroundPoint& to,
                 float within_m = 0) const;
  bool can_walk_straight(std::size_t agent, const GroundPoint& from, const GroundPoint& to) const;
  MeasuredWalk measure_walk(std::size_t agent, const GroundPoint& from, const GroundPoint& to,
                            float within_m, std::uint32_t work_max) const;
  // The shut gate that keeps the agent from the point, if one does.
  std::optional<std::size_t> gate_in_the_way(std::size_t agent, const GroundPoint& to,
                                             float within_m = 0) const;
  // Finds the agent's route to the goal as it would be with no blocks and no gates. Only the
  // positions of its corners are of use.
  void find_open_route(std::size_t agent, const WalkGoal& goal, Router::Scratch& scratch,
                       Route& route) const;

  // Agents on watched ground avoid each other. The rest follow their routes in long steps. The
  // result holds until the next step.
  const CrowdStep& step(std::span<const Player> players = {}, const WatchedGround& watched = {});

  // Where the agent is now, whether or not it is watched. One with a seat is beside that.
  GroundPoint position(std::size_t agent) const;
  // The body's very position. It is several times cheaper, for loops over many agents.
  glm::vec3 coordinates(std::size_t agent) const;
  Motion motion(std::size_t agent) const;
  // Calls `visit(agent, motion)` for each, and `fetch(agent)` some way ahead. It is much faster
  // than a call of motion() for each.
  template <typename Fetch, typename Visit>
  void for_each_motion(std::span<const AgentIndex> agents, const Fetch& fetch,
                       const Visit& visit) const {
    std::array<Motion, kMotionsAtOnce> motions;
    for (; !agents.empty(); agents = agents.subspan(std::min(motions.size(), agents.size()))) {
      const std::size_t count = std::min(motions.size(), agents.size());
      for (const AgentIndex agent : agents.first(count)) fetch(agent);
      read_motions(agents, std::span(motions).first(count));
      for (std::size_t index = 0; index < count; ++index) visit(agents[index], motions[index]);
    }
  }
  // Whether the agent is at full detail.
  bool is_watched(std::size_t agent) const;
  // Replaces `found` with the agents in the square of this reach, in order of index. The cost
  // follows the number of agents in the tiles that the square touches. Any thread may ask.
  void find_near(glm::vec2 centre, float reach_m, Whom whom, std::vector<AgentIndex>& found) const;
  // These two give present agents in an order on which no result may depend. The result lasts until
  // the thread's next search. The first gives those in the square, and the second those in the
  // square that share the agent's tile of 16 m.
  std::span<const Located> locate_near(glm::vec2 centre, float reach_m) const;
  std::span<const Located> locate_in_tile(std::size_t agent, float reach_m) const;
  // How many agents, present or absent, find_near() would read for this square.
  std::size_t count_near(glm::vec2 centre, float reach_m) const;
  // Replaces `found` with the members of `among` that are on the move, in order of index. An
  // unwatched walker is listed only in one step of every `unwatched_ticks`.
  void find_moving(const AgentSet& among, unsigned unwatched_ticks,
                   std::vector<AgentIndex>& found) const;
  // Starts to bring its position and velocity into the cache.
  void prefetch(std::size_t agent) const;
  // The same for all that an order such as go() or face() changes.
  void prefetch_for_order(std::size_t agent) const;
  // In m/s, from now on. Exactly zero at rest.
  glm::vec3 velocity(std::size_t agent) const;
  // A unit vector (x, z).
  glm::vec2 facing(std::size_t agent) const;
  MoveState state(std::size_t agent) const;
  // The turns still to come, and then the goal. Empty for one who stands, and for one whose route
  // has yet to be searched for. A Trip with straight legs needs no search.
  std::vector<glm::vec3> remaining_corners(std::size_t agent) const;
  // Nothing unless it has been sent somewhere, and has yet to arrive.
  std::optional<WalkGoal> goal(std::size_t agent) const;

  // Where it was last sent. It is valid until the step after its Arrival.
  WalkGoal last_goal(std::size_t agent) const;

  // As goal(), with the turns of its Trip that are still to come.
  std::optional<Trip> trip(std::size_t agent) const;
  // Like position(), but one who is on an off-mesh link is at the link's end.
  GroundPoint present_position(std::size_t agent) const;
  // Where it would stand if a block were not there. It goes there once the block is gone.
  std::optional<GroundPoint> blocked_spot(std::size_t agent) const;
  // The spot that it will go back to, if it has stepped aside for a block or for a walker.
  std::optional<GroundPoint> own_spot(std::size_t agent) const;

  const CrowdCounters& counters() const;
  // Visits every agent.
  std::size_t memory_bytes() const;

  // What belongs to no one agent: the blocks, the route queue, and whose turn it is at doors. It is
  // read first, into a crowd of the same size. An agent whose own state is not read is then absent.
  void serialize_shared(StateStream& stream);
  void serialize(std::size_t agent, StateStream& stream);
  // As serialize(), but without what facing() and trip() give, and the agent's id and speed. To
  // read it, call reassign() and preset() for the agent first, before serialize_shared().
  void serialize_beyond_preset(std::size_t agent, StateStream& stream);
  void preset(std::size_t agent, glm::vec2 facing, const std::optional<Trip>& trip);

  // Makes this crowd a copy that is only for saving the agents: it can serialize() each, and say
  // where it is and where it goes. Call finish_copy() before that, on any thread. The copy shares
  // the original's routes, so keep the result of the original's keep_routes() while the copy is in
  // use.
  void copy_agents(const Crowd& original);
  void finish_copy();
  std::shared_ptr<const void> keep_routes() const;

 private:
  static constexpr std::size_t kMotionsAtOnce = 32;

  // Reads the motions of the first agents, and prefetches as many of those that follow.
  void read_motions(std::span<const AgentIndex> agents, std::span<Motion> motions) const;

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// A person's own pace: 1.34 m/s on average, and between 1.19 and 1.49.
float personal_speed_m_s(std::uint64_t seed, std::uint32_t id);

}  // namespace townsfolk::nav
