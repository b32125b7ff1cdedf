#include "server/nav/crowd/route_queue.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "server/nav/blocks/diversion.h"
#include "server/nav/crowd/block_tracker.h"
#include "server/nav/crowd/course.h"
#include "server/nav/crowd/lanes.h"

namespace townsfolk::nav {
namespace {

// Searches run in waves, whose sizes depend on the work counted so far and not on the threads.
constexpr std::uint64_t kWaveMin = 16;
constexpr std::uint64_t kWaveMax = 256;
// What a search costs before it visits anything.
constexpr std::uint32_t kSearchOverheadWork = 20;
// A search around blocks that costs more restarts in the queue of long searches, which run two at a
// time.
constexpr std::uint32_t kShortSearchWorkMax = 2000;
constexpr std::size_t kLongWave = 2;
// A walker changes to a route that is shorter by this much.
constexpr float kWorthChangingM = 1;

Diversion::Request request_of(const Agents& agents, AgentIndex agent, std::uint32_t work_max) {
  const Walk& walk = agents.walks[agent];
  const bool steps_off = walk.returning && agents.is_on_a_block(agent);
  return {.from = agents.whole_ground(agent),
          .to = walk.goal,
          .shift_max_m = steps_off ? kUnreached : kGoalShiftMaxM,
          .clearance_m = Random(agents.seed, walk.id, purpose("clearance")).between(0.1F, 0.9F),
          .work_max = work_max};
}

// On a level with costs, the router decides even about a straight way, unless it is a short one or
// a stroll.
bool needs_router(const Mesh& mesh, const Body& body, const Walk& walk) {
  constexpr float kAlwaysStraightM = 2;
  return mesh.has_costs() && walk.turn_count == 0 &&
         xz_length(xz(walk.goal.position) - body.at()) > kAlwaysStraightM;
}

// Whether the agent can walk straight to its goal, or from turn to turn if Crowd::go_by gave it
// any.
bool has_straight_legs(const Agents& agents, AgentIndex agent, std::uint32_t& work) {
  const Walk& walk = agents.walks[agent];
  const Mesh& mesh = agents.surface(agent).mesh();
  GroundPoint from = agents.bodies[agent].ground;
  if (needs_router(mesh, agents.bodies[agent], walk)) return false;
  for (std::uint32_t k = 0; k <= walk.turn_count; ++k) {
    const GroundPoint to = agents.corner_ground(walk, k);
    const Trace line = mesh.trace(from, xz(to.position));
    work += line.polygons_crossed;
    if (!mesh.arrives(line, to)) return false;
    from = to;
  }
  return true;
}

void keep_turns(const Route& route, Agents& agents, Walk& walk) {
  walk.goal = route.corners.back().point;
  // A goal at the very end of a link is also stored as a turn, because only a turn can record a
  // link.
  agents.reset_turns(walk, route.corners.size() - (route.corners.back().by_link ? 1 : 2));
  for (std::uint32_t k = 0; k < walk.turn_count; ++k) {
    const Corner& corner = route.corners[k + 1];
    walk.turns[k] = {xz(corner.point.position), corner.point.polygon, corner.by_link, false};
  }
}

}  // namespace

struct RouteQueue::Workspace {
  Router::Scratch scratch;
  Diversion diversion;
  Route route;
  std::vector<Block> near;
};

struct RouteQueue::Workspaces {
  tbb::enumerable_thread_specific<Workspace> of_thread;
};

RouteQueue::RouteQueue(std::uint32_t work_per_step)
    : work_per_step_(std::max(work_per_step, 1U)), workspaces_(std::make_unique<Workspaces>()) {}

RouteQueue::~RouteQueue() = default;

void RouteQueue::serve(Agents& agents, CrowdCounters& counters) {
  agents.asking.take(kNewWalksPerStep, agents.awaiting, asking_cursor_, batch_);
  try_straight_lines(agents, counters);
  const std::uint64_t quarter = (work_per_step_ + 3) / 4;
  std::uint64_t work = serve_reroutes(agents, quarter, counters);
  // Agents that stand waiting get at least half the budget, and long searches get the rest.
  const std::uint64_t reserved = std::min(work, quarter) + (waiting_long_.empty() ? 0 : quarter);
  work += serve_waiting(agents, std::max(work_per_step_ - reserved, quarter), counters);
  work += serve_long(agents, work + quarter < work_per_step_ ? work_per_step_ - work : quarter,
                     counters);
  counters.route_work += work;
}

void RouteQueue::try_straight_lines(Agents& agents, CrowdCounters& counters) {
  constexpr std::size_t kGrain = 64;
  answers_.assign(batch_.size(), {});
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, batch_.size(), kGrain), [&](auto range) {
    constexpr std::size_t kFetchAhead = 6;
    for (std::size_t index = range.begin(); index < range.end(); ++index) {
      agents.prefetch(batch_[std::min(index + kFetchAhead, range.end() - 1)]);
      const AgentIndex agent = batch_[index];
      if (agents.is_on_a_block(agent) || agents.walks[agent].lacks_room) continue;
      if (!has_straight_legs(agents, agent, answers_[index].work)) continue;
      answers_[index].result = Result::kFound;
      agents.diverted.erase(agent);
      set_out(agents, agent);
    }
  });
  for (std::size_t index = 0; index < batch_.size(); ++index) {
    const bool found = answers_[index].result == Result::kFound;
    counters.route_work += answers_[index].work;
    counters.routes_found += found;
    // An agent that changes its goal while it waits keeps its place in the queue.
    if (found || agents.queued.contains(batch_[index])) continue;
    agents.queued.insert(batch_[index]);
    waiting_.push_back(batch_[index]);
  }
}

std::uint64_t RouteQueue::serve_waiting(Agents& agents, std::uint64_t budget,
                                        CrowdCounters& counters) {
  std::uint64_t work = 0;
  std::uint64_t searches = 0;
  while (!waiting_.empty() && work < budget) {
    const std::uint64_t affordable = work > 0 ? (budget - work) * searches / work : 0;
    const std::uint64_t count = std::clamp(affordable * 3 / 4, kWaveMin, kWaveMax);
    for (batch_.clear(); !waiting_.empty() && batch_.size() < count; waiting_.pop_front()) {
      agents.queued.erase(waiting_.front());
      if (agents.awaiting.contains(waiting_.front())) batch_.push_back(waiting_.front());
    }
    work += search_batch(agents, kShortSearchWorkMax, counters);
    searches += batch_.size();
  }
  return work;
}

std::uint64_t RouteQueue::serve_reroutes(Agents& agents, std::uint64_t budget,
                                         CrowdCounters& counters) {
  std::uint64_t work = 0;
  while (work < budget && !agents.to_reroute.empty()) {
    agents.to_reroute.take(kWaveMin, agents.walking, reroute_cursor_, batch_);
    work += search_batch(agents, kShortSearchWorkMax, counters);
  }
  return work;
}

std::uint64_t RouteQueue::serve_long(Agents& agents, std::uint64_t budget,
                                     CrowdCounters& counters) {
  std::uint64_t work = 0;
  while (!waiting_long_.empty() && long_debt_ + work < budget) {
    for (batch_.clear(); !waiting_long_.empty() && batch_.size() < kLongWave;) {
      agents.queued_long.erase(batch_.emplace_back(waiting_long_.front()));
      waiting_long_.pop_front();
    }
    work += search_batch(agents, UINT32_MAX, counters);
  }
  long_debt_ = std::max(long_debt_ + work, budget) - budget;
  return work;
}

std::uint64_t RouteQueue::search_batch(Agents& agents, std::uint32_t work_max,
                                       CrowdCounters& counters) {
  answers_.resize(batch_.size());
  tbb::parallel_for(std::size_t{0}, batch_.size(), [&](std::size_t index) {
    answers_[index] = search(agents, batch_[index], work_max, workspaces_->of_thread.local());
  });
  std::uint64_t work = 0;
  for (std::size_t index = 0; index < batch_.size(); ++index) {
    const Result result = answers_[index].result;
    work += answers_[index].work + kSearchOverheadWork;
    counters.routes_found += result == Result::kFound || result == Result::kFoundRoundBlock;
    counters.routes_round_blocks += result == Result::kFoundRoundBlock;
    counters.routes_unreachable += result == Result::kNoWay;
    if (const auto& spot = answers_[index].blocked_spot)
      agents.blocked_spots.emplace(batch_[index], *spot);
    if (result != Result::kTooLong || agents.queued_long.contains(batch_[index])) continue;
    agents.queued_long.insert(batch_[index]);
    waiting_long_.push_back(batch_[index]);
  }
  return work;
}

// A walking agent keeps its route, unless that is obstructed or the new one is shorter.
RouteQueue::Answer RouteQueue::search(Agents& agents, AgentIndex agent, std::uint32_t work_max,
                                      Workspace& own) {
  const Body& body = agents.bodies[agent];
  Walk& walk = agents.walks[agent];
  const bool walking = body.mode == Mode::kWalking;
  if (!walking && body.mode != Mode::kAwaiting) return {};
  if (walk.lacks_room) {
    agents.arrive(agent, false);
    return {Result::kNoWay};
  }
  agents.catch_up(agent);
  const bool needed = !walking || BlockTracker::obstructs_route(agents, agent, own.near);
  if (!needed && (work_max == UINT32_MAX || !agents.diverted.contains(agent))) return {};

  const Surface& surface = agents.surface(agent);
  Route& route = own.route;
  Result result = Result::kFound;
  if (const BlockedMesh* ground = surface.blocks()) {
    const Search end =
        own.diversion.find(surface.router(), *ground, request_of(agents, agent, work_max), route);
    if (end == Search::kOutOfWork && needed) return {Result::kTooLong, route.work};
    if (own.diversion.went_round()) result = Result::kFoundRoundBlock;
  } else {
    surface.router().find(body.ground, walk.goal, own.scratch, route);
  }
  keep_to_lane(surface.whole(), personal_lane(agents.seed, walk.id), route, surface.blocks());
  // With costs, the usual route is the better one even if it is longer.
  const bool is_cheaper = surface.whole().has_costs() && result == Result::kFound;
  if (!needed && (!route.found ||
                  (!is_cheaper && ends_within(body, walk, route.length_m + kWorthChangingM)))) {
    if (result == Result::kFound && route.found) agents.diverted.erase(agent);
    return {Result::kLeftAsItWas, route.work};
  }
  if (!route.found) {
    agents.arrive(agent, false);
    return {Result::kNoWay, route.work};
  }
  if (walking) agents.halt(agent, Mode::kAwaiting);
  agents.diverted.assign(agent, result == Result::kFoundRoundBlock);
  const GroundPoint wanted = walk.goal;
  keep_turns(route, agents, walk);
  const bool was_shifted = surface.blocks() != nullptr && !walk.passes &&
                           distance_between(wanted.position, walk.goal.position) > walk.arrive_m;
  set_out(agents, agent);
  return {result, route.work, was_shifted ? std::optional(wanted) : std::nullopt};
}

void RouteQueue::serialize(Agents& agents, StateStream& stream) {
  const std::size_t words = std::max<std::size_t>(agents.asking.word_count(), 1);
  stream.field_below(asking_cursor_, words, "the next who may ask for a route");
  stream.field_below(reroute_cursor_, words, "the next route to think over");
  stream.field_within(long_debt_, 0, std::uint64_t{1} << 40, "the work owed for routes");
  const auto serialize_queue = [&](std::deque<AgentIndex>& queue, AgentSet& members) {
    stream.fields(queue);
    if (!stream.reading()) return;
    for (const AgentIndex agent : queue) {
      stream.require(agent < agents.bodies.size() && !members.contains(agent),
                     "a queue for routes");
      members.insert(agent);
    }
  };
  serialize_queue(waiting_, agents.queued);
  serialize_queue(waiting_long_, agents.queued_long);
}

}  // namespace townsfolk::nav
