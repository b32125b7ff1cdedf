#pragma once

#include <span>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/contacts.h"
#include "server/nav/crowd/doors.h"
#include "server/nav/crowd/survey.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {

inline constexpr float kSpacingM = 2 * kBodyRadiusM;
// The smaller spacing that agents accept when they are held up.
inline constexpr float kSqueezedM = 0.44F;
inline constexpr float kShuffleMS = 0.9F;
inline constexpr float kDenseCrowdPerM2 = 1.5F;
// Steering cycles without progress before a walker accepts kSqueezedM.
inline constexpr int kSqueezeCycles = 3;
// Steering cycles without progress before a walker counts as held up.
inline constexpr int kHeldUpCycles = 5;

// One agent's choice of velocity for one steering cycle.
class VelocityChoice {
 public:
  VelocityChoice(Agents& agents, const Neighbours& neighbours, std::uint32_t slot)
      : agents_(agents),
        neighbours_(neighbours),
        slot_(slot),
        agent_(neighbours.others[slot].agent),
        body_(agents.bodies[agent_]),
        walk_(agents.walks[agent_]) {}

  void make(std::span<Door* const> doors);

 private:
  // Normal walking (steering.cpp). A function that returns bool says whether the walk goes on.
  bool keep_to_route();
  void note_progress();
  float landing_speed(float speed_m_s) const;
  bool is_kept_from_corner() const;
  // Gives false if the agent does not follow the guide sideways.
  bool take_heading(const Guide& guide);
  void walk(bool at_door, const Guide* guide);
  void walk_among_others(glm::vec2 wish, float speed_m_s, bool at_door);
  Contacts contacts(float spacing_m, Contacts::Queue queue = {}) const;
  void move_within(const Contacts& near, glm::vec2 wish, glm::vec2 retreat, float inertia = 0);

  // Being held up, and making way (hold_ups.cpp).
  bool may_settle(bool walled_out) const;
  bool deal_with_hold_up(const Contacts& near, bool at_door);
  void ask_for_room(const Contacts& near, bool at_door);
  glm::vec2 way_round(glm::vec2 wish) const;
  void rescue();
  void wait_at_door(const DoorOrder& order);
  void make_way();
  void spread_out();

  Agents& agents_;
  const Neighbours& neighbours_;
  std::uint32_t slot_;
  AgentIndex agent_;
  Body& body_;
  Walk& walk_;
  // The direction to the agent's aim. `distance_m_` is the distance to it.
  glm::vec2 direction_{};
  float distance_m_ = 0;
  Survey survey_;
};

}  // namespace townsfolk::nav
