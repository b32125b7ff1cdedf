#pragma once

#include "server/nav/crowd/agents.h"

// Following a route, with no regard to other agents.
namespace townsfolk::nav {

inline constexpr float kAtAimM = 0.2F;

// Starts the agent along its route, from where it stood at the last step.
void set_out(Agents& agents, AgentIndex agent);

// Sets a velocity that stays on the mesh or slides along a wall, and computes coast_ticks for it.
void set_velocity(Agents& agents, AgentIndex agent, glm::vec2 velocity);

// Moves a watched agent whose coast_ticks have run out by one step, with checks for walls and the
// goal.
void step_with_checks(Agents& agents, AgentIndex agent);

// Moves an unwatched walker along its route up to step `until`, and schedules its next long step.
void take_long_step(Agents& agents, AgentIndex agent, std::uint32_t until);

// Switches a walker to full detail, and brings its position up to step `at`.
void walk_watched(Agents& agents, AgentIndex agent, std::uint32_t at);
// Switches a walker to long steps. Its position must be that of step `at`.
void walk_unwatched(Agents& agents, AgentIndex agent, std::uint32_t at);

// Advances the aim past the corners that a watched walker has passed. The walker may enter a link.
void round_corners(Agents& agents, AgentIndex agent);

// Finds an aim again for a walker that may have been pushed out of sight of it. Returns false if it
// needs a new route.
bool regain_route(Agents& agents, AgentIndex agent);

// Whether the rest of the route is no longer than this.
bool ends_within(const Body& body, const Walk& walk, float limit_m);

}  // namespace townsfolk::nav
