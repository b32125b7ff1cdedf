#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "aoi/coverage.h"
#include "base/state_stream.h"
#include "server/nav/blocks/block.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Everybody who stands or walks on a level. One step() is a twentieth of a second: routes,
// avoidance and the ground. It runs in the caller's oneTBB arena, and gives the same results on
// any number of threads and any vector width. All other calls are made between steps.
class Crowd {
 public:
  // The router and its mesh must outlive the crowd.
  explicit Crowd(const Router& router, const CrowdOptions& options = {});
  Crowd(Crowd&&) noexcept;
  Crowd& operator=(Crowd&&) noexcept;
  ~Crowd();

  void reserve(std::size_t agents);
  // Indices count up from 0. The id is permanent, and settles ties and personal habits.
  AgentIndex add(std::uint32_t id, const GroundPoint& at, float speed_m_s);
  // Gives an absent agent's index to somebody else.
  void reassign(AgentIndex agent, std::uint32_t id, float speed_m_s);
  std::size_t size() const;

  // Replaces any earlier goal, and makes an absent agent present. One Arrival follows, at the
  // earliest from the next step, unless another of these calls for the agent comes first.
  void go(AgentIndex agent, const Goal& goal);
  // The same, by way of these points. If any leg is not a straight walk, it takes the usual route.
  void go_by(AgentIndex agent, std::span<const GroundPoint> turns, const Goal& goal);
  // One who is on an off-mesh link stops at its end.
  void stop(AgentIndex agent);
  // Also stops. An absent agent stays absent.
  void teleport(AgentIndex agent, const GroundPoint& to);
  // A direction (x, z) of any length. It holds until the next walk; zero is ignored.
  void face(AgentIndex agent, glm::vec2 direction);
  // How far it leans off its way, as the tangent of an angle from -1 to 1. It holds until it is set
  // again. Several threads may call this, for different agents.
  void deflect(AgentIndex agent, float tangent);
  // The absent, such as those indoors, cost nothing and block nobody. Leaving also stops.
  void set_present(AgentIndex agent, bool present);

  // From the next step on, nobody walks on these, and any earlier ones are gone. Walkers find
  // another way, or arrive with none, and those who stand on one step off it.
  void set_blocks(std::vector<Block> blocks);
  // These two heed the blocks of the last step. False means that a walk would find no way.
  bool may_reach(const GroundPoint& from, const GroundPoint& to) const;
  bool can_walk_straight(const GroundPoint& from, const GroundPoint& to) const;

  // Agents in `watched` move at every step and avoid each other; with null, all do. The rest take
  // a long step at least every kLongStepTicks. The result holds until the next step.
  const CrowdStep& step(std::span<const Player> players = {},
                        const aoi::Coverage* watched = nullptr);

  // For an unwatched walker, as of the last step that listed it as changed.
  GroundPoint position(AgentIndex agent) const;
  // The position without its polygon. It is several times cheaper, for loops over all who moved.
  const glm::vec3& coordinates(AgentIndex agent) const;
  // Starts to bring its position and velocity into the cache.
  void prefetch(AgentIndex agent) const;
  // In m/s, from now on. Exactly zero at rest.
  glm::vec3 velocity(AgentIndex agent) const;
  // A unit vector (x, z).
  glm::vec2 facing(AgentIndex agent) const;
  MoveState state(AgentIndex agent) const;
  // The turns still to come, and then the goal. Empty unless walking.
  std::vector<glm::vec3> remaining_corners(AgentIndex agent) const;
  // Nothing unless it has been sent somewhere, and has yet to arrive.
  std::optional<Goal> goal(AgentIndex agent) const;

  const CrowdCounters& counters() const;
  // Visits every agent.
  std::size_t memory_bytes() const;

  // What belongs to no one agent: the blocks, the route queue, and whose turn it is at doors. It is
  // read first, into a crowd of the same size. An agent whose own state is not read is then absent.
  void serialize_shared(StateStream& stream);
  void serialize(AgentIndex agent, StateStream& stream);
  // Between two running crowds on the same level. It is read into an absent agent, and walks on.
  void carry_traveller(AgentIndex agent, StateStream& stream);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// A person's own pace: 1.34 m/s on average, and between 1.19 and 1.49.
float personal_speed_m_s(std::uint64_t seed, std::uint32_t id);

}  // namespace townsfolk::nav
