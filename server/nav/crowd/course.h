#pragma once

#include "server/nav/crowd/agents.h"

// Following a route, with no regard to other agents.
namespace townsfolk::nav {

inline constexpr float kAtAimM = 0.2F;

// Starts the agent along its route, from where it stands.
void set_out(Agents& agents, AgentIndex agent);

// Moves the agent straight to a point, over any wall, at the height of its goal.
void glide(Agents& agents, AgentIndex agent, glm::vec2 to, OnLanding then);

// Sets a velocity that stays on the mesh or slides along a wall, and computes coast_ticks for it.
void set_velocity(Agents& agents, AgentIndex agent, glm::vec2 velocity);

// Brings an agent that is on the move up to this step, with checks for walls, corners and the goal.
void move_on(Agents& agents, AgentIndex agent);

// Call it after each update of an agent, whose position must be that of this step. It notes the
// agent's cell, switches it between watched and unwatched, and schedules its next update.
void plan_next_update(Agents& agents, AgentIndex agent);

// Advances the aim past the corners that a watched walker has passed. The walker may enter a link.
void round_corners(Agents& agents, AgentIndex agent);

// Finds an aim again for a walker that may have been pushed out of sight of it. Returns false if it
// needs a new route.
bool regain_route(Agents& agents, AgentIndex agent);

// Whether the rest of the route is no longer than this.
bool ends_within(const Body& body, const Walk& walk, float limit_m);

}  // namespace townsfolk::nav
