#pragma once

#include "server/nav/crowd/agents.h"

// Following a route, with no regard to other agents.
namespace townsfolk::nav {

inline constexpr float kAtAimM = 0.2F;

// Starts along the agent's turns, from where it stood at the last step.
void set_out(Agents& agents, AgentIndex agent);

// Sets a velocity that stays on the mesh or slides along its wall, and how long it may be kept.
void set_velocity(Agents& agents, AgentIndex agent, glm::vec2 velocity);

// One step of a watched agent whose coast_ticks have run out.
void step_with_care(Agents& agents, AgentIndex agent);

// Moves an unwatched walker along its route up to step `until`, and schedules its next long step.
void take_long_step(Agents& agents, AgentIndex agent, std::uint32_t until);

// A walker enters or leaves the watched ground. Its position is, or is made, true for step `at`.
void walk_watched(Agents& agents, AgentIndex agent, std::uint32_t at);
void walk_unwatched(Agents& agents, AgentIndex agent, std::uint32_t at);

// Moves the aim on past the corners that a watched walker has rounded. It may step on a link.
void round_corners(Agents& agents, AgentIndex agent);

// For a walker that may have been pushed out of sight of its aim. False if it needs a new route.
bool regain_route(Agents& agents, AgentIndex agent);

// Whether the rest of the route is no longer than this.
bool ends_within(const Body& body, const Walk& walk, float limit_m);

}  // namespace townsfolk::nav
