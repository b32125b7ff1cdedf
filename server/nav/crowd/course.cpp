#include "server/nav/crowd/course.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace townsfolk::nav {
namespace {

constexpr float kCoastTicksMax = 255;
// Each walker passes a corner at its own distance, so that they do not all walk in single file.
constexpr float kCornerClearanceMinM = 0.3F;
constexpr float kCornerClearanceMaxM = 1.2F;
// The share of the legs' length that this clearance may add. Unwatched walkers keep none, and must
// take about as long.
constexpr float kCornerDetourShare = 0.025F;
constexpr float kNearAimM = 2;
// On uneven ground a body's height leaves a straight line soon, so its long steps are shorter.
constexpr int kUnevenLongStepTicks = 16;
// A watched body is updated at every step where its height bends by more than this in a cycle.
constexpr float kBendM = 0.005F;

glm::vec2 unit_or(glm::vec2 vector, float length, glm::vec2 fallback) {
  return length > 1e-4F ? vector / length : fallback;
}

// Returns how many steps at its velocity are certain to keep the body inside its polygon.
float ticks_inside(const Agents& agents, const Body& body) {
  const std::span<const Edge> edges = agents.mesh(body).edges(body.ground.polygon);
  const glm::vec2 at = body.at();
  const glm::vec2 step = body.velocity * kStepS;
  float ticks = kCoastTicksMax;
  glm::vec2 start = edges.back().start;
  for (const Edge& edge : edges) {
    const glm::vec2 side = edge.start - start;
    const float slack = agents.rounding_m * (std::abs(side.x) + std::abs(side.y));
    const float room = xz_cross(side, at - start) - slack;
    const float closing = slack - xz_cross(side, step);
    ticks = std::min(ticks, room / std::max(closing, 1e-9F) + (closing > 0 ? 0 : kCoastTicksMax));
    start = edge.start;
  }
  return std::max(ticks, 0.0F);
}

void renew_coast(const Agents& agents, Body& body, const Walk& walk) {
  float ticks = ticks_inside(agents, body);
  if (body.mode == Mode::kWalking && walk.on_last_leg()) {
    const float left_m = xz_length(xz(walk.goal.position) - body.at()) - walk.arrive_m;
    const float step_m = xz_length(body.velocity) * kStepS + agents.rounding_m;
    ticks = std::min(ticks, std::max(left_m / step_m, 0.0F));
  }
  body.coast_ticks = static_cast<std::uint8_t>(ticks);
}

void aim_at(Walk& walk, const Body& body, std::uint32_t corner, glm::vec2 aim) {
  walk.next = corner;
  walk.aim = aim;
  walk.best_m = xz_length(aim - body.at());
  walk.held_cycles = 0;
}

// Returns a point outside turn `k`, at most half way to the opposite wall or to costlier ground.
std::optional<GroundPoint> point_beside_corner(const Agents& agents, const Body& body,
                                               const Walk& walk, std::uint32_t k) {
  if (k == walk.turn_count || walk.link_leads_to(k + 1)) return std::nullopt;
  const glm::vec2 corner = walk.corner(k);
  const glm::vec2 in = corner - body.at();
  const glm::vec2 out = walk.corner(k + 1) - corner;
  const float in_m = xz_length(in);
  const float out_m = xz_length(out);
  const glm::vec2 outward = unit_or(in, in_m, {}) - unit_or(out, out_m, {});
  // A clearance of one metre lengthens the walk by about this much.
  const float bend = xz_length(outward);
  if (bend < 0.01F || in_m < 0.01F) return std::nullopt;
  const float affordable_m = kCornerDetourShare * (in_m + out_m) / 2 / std::max(bend, 0.2F);
  const float habit = Random(agents.seed, walk.id, purpose("berth")).between(0.3F, 1);
  const float clearance_m =
      std::clamp(affordable_m, kCornerClearanceMinM, kCornerClearanceMaxM) * habit;

  const GroundPoint ground = agents.corner_ground(walk, k);
  const Mesh& mesh = agents.mesh(body);
  const glm::vec2 far = corner + outward * (2 * clearance_m / bend);
  const Trace across = mesh.has_costs()
                           ? mesh.trace_cost(ground, far, mesh.cost(ground.polygon)).walk
                           : mesh.trace(ground, far);
  return mesh.trace(ground, (corner + xz(across.end.position)) * 0.5F).end;
}

// Aims at corner `k`. Returns false if it is not in sight.
bool head_for(Agents& agents, AgentIndex agent, std::uint32_t k) {
  Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  const std::optional<GroundPoint> beside = point_beside_corner(agents, body, walk, k);
  if (beside && agents.mesh(body).can_walk_straight(body.ground, *beside)) {
    aim_at(walk, body, k, xz(beside->position));
  } else if (agents.mesh(body).can_walk_straight(body.ground, agents.corner_ground(walk, k))) {
    aim_at(walk, body, k, walk.corner(k));
  } else {
    return false;
  }
  // The goal may now be nearer than coast_ticks assumed.
  body.coast_ticks = 0;
  return true;
}

// Points the velocity straight at the aim, at the agent's pace.
void point_at_aim(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  const glm::vec2 gap = walk.aim - body.at();
  const float distance_m =
      body.mode == Mode::kCrossing
          ? distance_between(body.ground.position, agents.corner_ground(walk, walk.next).position)
          : xz_length(gap);
  body.velocity = unit_or(gap, distance_m, {}) * walk.pace_m_s;
  body.intent_mm_s = body.velocity * 1000.0F;
  body.coast_ticks = 0;
  if (!walk.returning) walk.facing = unit_or(gap, xz_length(gap), walk.facing);
}

// Begins the leg to corner `next`, for a watched or an unwatched walker.
void begin_leg(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  const Mode mode = walk.link_leads_to(walk.next) ? Mode::kCrossing : Mode::kWalking;
  if (body.mode != mode) agents.set_mode(agent, mode);
  aim_at(walk, body, walk.next, walk.corner(walk.next));
  if (mode == Mode::kWalking && !walk.on_last_leg() && agents.watched.contains(agent)) {
    head_for(agents, agent, walk.next);
  }
  point_at_aim(agents, agent);
}

// Moves the agent onto its next corner, which is within one step. If a new block is in the way, it
// asks for a new route instead, and returns false.
bool step_onto_corner(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  const GroundPoint corner = agents.corner_ground(walk, walk.next);
  const BlockedMesh* blocks = agents.surface(agent).blocks();
  if (blocks != nullptr && blocks->forbids(body.ground, corner)) [[unlikely]] {
    agents.ask_for_route(agent);
    return false;
  }
  body.ground = corner;
  return true;
}

// Moves the agent along a link. Returns whether it is still on its way.
bool cross_link(Agents& agents, AgentIndex agent, float metres) {
  Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  const GroundPoint end = agents.corner_ground(walk, walk.next);
  const float left_m = distance_between(body.ground.position, end.position);
  if (metres < left_m) {
    body.ground.position += (end.position - body.ground.position) * (metres / left_m);
    return true;
  }
  body.ground = end;
  ++walk.next;
  if (walk.on_landing == OnLanding::kGoOn && !agents.is_on_a_block(agent)) return true;
  if (walk.on_landing == OnLanding::kSit) {
    agents.arrive(agent);
    agents.set_mode(agent, Mode::kSeated);
  } else if (walk.on_landing == OnLanding::kStop) {
    agents.halt(agent, Mode::kStanding);
  } else {
    agents.ask_for_route(agent);
  }
  return false;
}

// Moves the agent exactly from corner to corner. Returns whether it is still on its way.
bool follow_route(Agents& agents, AgentIndex agent, float metres) {
  Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  while (!walk.link_leads_to(walk.next)) {
    const glm::vec2 corner = walk.corner(walk.next);
    const float left_m = xz_length(corner - body.at());
    if (metres >= left_m) {
      if (!step_onto_corner(agents, agent)) return false;
      if (walk.on_last_leg()) break;
      metres -= left_m;
      ++walk.next;
      continue;
    }
    body.ground =
        agents.mesh(body).slide(body.ground, body.at() + (corner - body.at()) * (metres / left_m));
    const float now_left_m = xz_length(corner - body.at());
    if (walk.on_last_leg() && now_left_m <= walk.arrive_m) break;
    // While the agent was watched, it may have been pushed out of sight of the corner.
    const bool blocked = now_left_m > left_m - metres / 2 + 0.01F;
    if (blocked) agents.ask_for_route(agent);
    return !blocked;
  }
  if (!walk.on_last_leg()) return cross_link(agents, agent, metres);
  agents.arrive(agent);
  return false;
}

// Moves a watched agent whose coast_ticks have run out by one step, with checks for walls and the
// goal.
void step_with_checks(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  const bool near_end = body.mode == Mode::kWalking && walk.on_last_leg();
  if (near_end && ends_within(body, walk, xz_length(body.velocity) * kStepS)) {
    if (step_onto_corner(agents, agent)) agents.arrive(agent);
    return;
  }
  const glm::vec2 from = body.at();
  const glm::vec2 target = from + body.velocity * kStepS;
  body.ground = agents.mesh(body).slide(body.ground, target);
  if (body.at() != target) body.velocity = (body.at() - from) / kStepS;
  if (near_end && ends_within(body, walk, walk.arrive_m)) return agents.arrive(agent);
  renew_coast(agents, body, walk);
}

// Switches an agent between watched and unwatched.
void toggle_watch(Agents& agents, AgentIndex agent, bool watched) {
  agents.watched.assign(agent, watched);
  const Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  // While it was unwatched, the agent may have stopped on top of another.
  if (watched && body.mode == Mode::kStanding) agents.start_shuffling(agent, false);
  if (body.mode != Mode::kWalking) return;
  // While it was watched, the agent may have been pushed out of sight of its corner.
  if (!watched &&
      !agents.mesh(body).can_walk_straight(body.ground, agents.corner_ground(walk, walk.next))) {
    return agents.ask_for_route(agent);
  }
  begin_leg(agents, agent);
}

// Returns the length of an unwatched walker's next long step, and sets its coast_ticks. The step
// ends at the next corner, on arrival, and where the walker may become watched or changes its tile.
int plan_long_step(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  const Mesh& mesh = agents.mesh(body);
  const float step_m = walk.pace_m_s * kStepS;
  const float left_m = xz_length(walk.aim - body.at()) - (walk.on_last_leg() ? walk.arrive_m : 0);
  float ticks = std::clamp(left_m / step_m, 0.0F, kCoastTicksMax);
  body.coast_ticks = static_cast<std::uint8_t>(std::min(ticks, ticks_inside(agents, body)));

  // The limit varies, so that walkers who start together are not updated together.
  const float most = mesh.is_flat() ? kLongStepTicks : kUnevenLongStepTicks;
  const float share = 0.75F + static_cast<float>(scramble(walk.id) % 64) / 256;
  ticks = std::min(
      {ticks, std::min(most - 1, kLongStepM / step_m) * share,
       agents.watch_map.time_to_leave(agents.cells[agent], body.at(), body.velocity * kStepS)});
  // A block may have closed the way since the route was found.
  if (agents.surface(agent).blocks() != nullptr && ticks >= body.coast_ticks) {
    const Trace way = mesh.trace(body.ground, body.at_after(static_cast<int>(ticks)));
    if (way.blocked) ticks = std::min(ticks, xz_length(xz(way.end.position) - body.at()) / step_m);
  }
  return static_cast<int>(ticks) + 1;
}

// Whether the body's height changes evenly during the next steering cycle.
bool climbs_evenly(const Mesh& mesh, const Body& body) {
  if (body.coast_ticks < kCycleTicks) return false;
  const auto height = [&](int ticks) {
    return mesh.height(body.ground.polygon, body.at_after(ticks));
  };
  return std::abs((body.ground.position.y + height(kCycleTicks)) / 2 - height(kCycleTicks / 2)) <
         kBendM;
}

// Whether the agent has crossed the line from the corner through its aim.
bool is_past_aim(const Body& body, const Walk& walk) {
  const glm::vec2 corner = walk.corner(walk.next);
  const glm::vec2 outward = walk.aim - corner;
  return xz_cross(outward, body.at() - corner) *
             xz_cross(outward, walk.corner(walk.next + 1) - corner) >=
         0;
}

}  // namespace

void set_out(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  if (walk.on_last_leg() && ends_within(body, walk, walk.arrive_m)) return agents.arrive(agent);
  body.moved_at = static_cast<std::uint8_t>(agents.now);
  agents.changed.insert(agent);
  begin_leg(agents, agent);
  plan_next_update(agents, agent);
}

void glide(Agents& agents, AgentIndex agent, glm::vec2 to, OnLanding then) {
  agents.halt(agent, Mode::kStanding);
  Walk& walk = agents.walks[agent];
  agents.reset_turns(walk, 1);
  walk.turns[0] = {to, walk.goal.polygon, true, false};
  walk.pace_m_s = walk.own_speed_m_s;
  walk.on_landing = then;
  set_out(agents, agent);
}

void set_velocity(Agents& agents, AgentIndex agent, glm::vec2 velocity) {
  Body& body = agents.bodies[agent];
  if (velocity == body.velocity && body.coast_ticks >= kCycleTicks) return;
  body.velocity = velocity;
  renew_coast(agents, body, agents.walks[agent]);
  if (body.coast_ticks == 0 && velocity != glm::vec2(0)) {
    const glm::vec2 target = body.at() + velocity * kStepS;
    const glm::vec2 reached = xz(agents.mesh(body).slide(body.ground, target).position);
    if (reached != target) body.velocity = (reached - body.at()) / kStepS;
  }
}

void move_on(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  const int ticks = agents.ticks_behind(body);
  const bool on_route = body.mode == Mode::kCrossing ||
                        (body.mode == Mode::kWalking && !agents.watched.contains(agent));
  if (on_route) {
    body.moved_at += ticks;
    const float metres = agents.walks[agent].pace_m_s * kStepS * ticks;
    if (follow_route(agents, agent, metres)) begin_leg(agents, agent);
  } else if (ticks <= body.coast_ticks || body.velocity == glm::vec2(0)) {
    agents.advance(body, ticks);
  } else {
    agents.advance(body, ticks - 1);
    ++body.moved_at;
    step_with_checks(agents, agent);
  }
}

void plan_next_update(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  const WatchCell cell = agents.watch_map.cell_at(body.ground.position);
  if (const WatchCell old = agents.cells[agent]; cell != old) {
    agents.cells[agent] = cell;
    if (((cell.column ^ old.column) | (cell.row ^ old.row)) >= static_cast<int>(kTileCells)) {
      agents.to_refile.insert(agent);
    }
  }
  // An agent that is making way finishes that first.
  const bool watched = agents.watch_map.watches(cell) || body.mode == Mode::kShuffling;
  if (watched != agents.watched.contains(agent)) [[unlikely]] {
    toggle_watch(agents, agent, watched);
  }

  int ticks = 1;
  if (body.mode == Mode::kWalking && !watched) {
    ticks = plan_long_step(agents, agent);
  } else if (body.mode != Mode::kCrossing) {
    if (body.velocity == glm::vec2(0)) return;
    const bool straight = agents.is_flat || climbs_evenly(agents.mesh(body), body);
    if (straight && body.coast_ticks >= kCycleTicks) [[likely]] {
      // Its stripe steers within a cycle, which updates it.
      body.due_at = agents.now + kCycleTicks;
      return;
    }
    if (straight) ticks += body.coast_ticks;
  }
  body.due_at = agents.now + ticks;
  agents.schedule(agent, ticks);
}

void round_corners(Agents& agents, AgentIndex agent) {
  Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  while (!walk.on_last_leg()) {
    const float to_aim_m = xz_length(walk.aim - body.at());
    const bool held = walk.held_cycles > 0;
    // With costs, a way that skips a distant turn may lead over costly ground.
    const bool may_skip =
        held && !walk.turns[walk.next].requested && !agents.mesh(body).has_costs();
    if (to_aim_m > kNearAimM && !may_skip) return;
    const bool at_aim = to_aim_m < kAtAimM;
    if (walk.link_leads_to(walk.next + 1)) {
      if (!at_aim && !(walk.held_cycles > 2 && to_aim_m < 3 * kAtAimM)) return;
      ++walk.next;
      return begin_leg(agents, agent);
    }
    if (!at_aim && !held && !is_past_aim(body, walk)) return;
    if (head_for(agents, agent, walk.next + 1)) continue;
    // The route guarantees a clear line only from the corner itself.
    const glm::vec2 corner = walk.corner(walk.next);
    if (xz_length(corner - body.at()) > 0.03F) {
      if (at_aim && walk.aim != corner) aim_at(walk, body, walk.next, corner);
      return;
    }
    // Even a centimetre short of the corner, the wall would be in the way.
    if (!step_onto_corner(agents, agent)) return;
    aim_at(walk, body, walk.next + 1, walk.corner(walk.next + 1));
    body.coast_ticks = 0;
  }
}

bool regain_route(Agents& agents, AgentIndex agent) {
  const Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  constexpr float kLookM = 1.5F;
  const glm::vec2 gap = walk.aim - body.at();
  const float distance_m = xz_length(gap);
  if (distance_m < kAtAimM) return true;
  const float look_m = std::min(kLookM, distance_m - kAtAimM / 2);
  if (!agents.mesh(body).trace(body.ground, body.at() + gap * (look_m / distance_m)).blocked)
    return true;
  if (head_for(agents, agent, walk.next)) return true;
  // Going back to a distant corner does not help: the agent would only come the same way again.
  const bool just_turned = walk.next > 0 && !walk.link_leads_to(walk.next - 1) &&
                           xz_length(walk.corner(walk.next - 1) - body.at()) < kNearAimM;
  if (!just_turned || !head_for(agents, agent, walk.next - 1)) return false;
  ++walk.setbacks;
  return true;
}

bool ends_within(const Body& body, const Walk& walk, float limit_m) {
  glm::vec2 from = body.at();
  for (std::uint32_t k = walk.next; k <= walk.turn_count && limit_m >= 0; ++k) {
    limit_m -= xz_length(walk.corner(k) - from);
    from = walk.corner(k);
  }
  return limit_m >= 0;
}

}  // namespace townsfolk::nav
