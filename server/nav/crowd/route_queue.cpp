#include "server/nav/crowd/route_queue.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "server/nav/crowd/course.h"

namespace townsfolk::nav {
namespace {

constexpr std::size_t kNewRequestsPerStep = 8192;
// Searches run in waves, whose sizes depend on the work counted so far and not on the threads.
constexpr std::uint64_t kWaveMin = 16;
constexpr std::uint64_t kWaveMax = 256;
// What a search costs before it visits anything.
constexpr std::uint32_t kSearchOverheadWork = 20;

void keep_turns(const Route& route, Walk& walk) {
  // A goal at the very end of a link is kept as a turn too, because only turns know of links.
  walk.turn_count = route.corners.size() - (route.corners.back().by_link ? 1 : 2);
  if (walk.turn_count == 0) return;
  walk.turns = std::make_unique_for_overwrite<Turn[]>(walk.turn_count);
  for (std::uint32_t k = 0; k < walk.turn_count; ++k) {
    const Corner& corner = route.corners[k + 1];
    walk.turns[k] = {plan(corner.point.position), corner.point.polygon, corner.by_link};
  }
}

}  // namespace

struct RouteQueue::Workspaces {
  tbb::enumerable_thread_specific<std::pair<Router::Scratch, Route>> of_thread;
};

RouteQueue::RouteQueue(const Router& router, std::uint32_t work_per_step)
    : router_(router),
      work_per_step_(std::max(work_per_step, 1U)),
      workspaces_(std::make_unique<Workspaces>()) {}

RouteQueue::~RouteQueue() = default;

void RouteQueue::serve(Agents& agents, CrowdCounters& counters) {
  take_new_requests(agents);
  try_straight_lines(agents, counters);
  std::uint64_t work = 0;
  std::uint64_t searches = 0;
  while (!waiting_.empty() && work < work_per_step_) {
    const std::uint64_t affordable = work > 0 ? (work_per_step_ - work) * searches / work : 0;
    work += search(agents, std::clamp(affordable * 3 / 4, kWaveMin, kWaveMax), counters);
    searches += batch_.size();
  }
  counters.route_work += work;
}

void RouteQueue::take_new_requests(Agents& agents) {
  batch_.clear();
  const std::size_t words = agents.asking.word_count();
  for (std::size_t seen = 0; seen < words; ++seen) {
    if (batch_.size() >= kNewRequestsPerStep) return;
    const std::uint64_t bits = std::exchange(agents.asking.word(cursor_), 0);
    if (bits != 0) {
      for_each_in_word(cursor_, bits & agents.awaiting.word(cursor_),
                       [&](AgentIndex agent) { batch_.push_back({agent}); });
    }
    if (++cursor_ == words) cursor_ = 0;
  }
  cursor_ = 0;
}

void RouteQueue::try_straight_lines(Agents& agents, CrowdCounters& counters) {
  constexpr std::size_t kGrain = 64;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, batch_.size(), kGrain), [&](auto range) {
    for (Request& request : std::span(batch_).subspan(range.begin(), range.size())) {
      const GroundPoint& goal = agents.walks[request.agent].goal;
      const Trace line =
          agents.mesh.trace(agents.bodies[request.agent].ground, plan(goal.position));
      request.work = line.polygons_crossed;
      request.found = agents.mesh.arrives(line, goal);
      if (request.found) set_out(agents, request.agent);
    }
  });
  for (const Request& request : batch_) {
    counters.route_work += request.work;
    counters.routes_found += request.found;
    // One who changes its goal while it waits keeps its place.
    if (request.found || agents.queued.contains(request.agent)) continue;
    agents.queued.insert(request.agent);
    waiting_.push_back(request.agent);
  }
}

std::uint64_t RouteQueue::search(Agents& agents, std::size_t count, CrowdCounters& counters) {
  batch_.clear();
  for (; !waiting_.empty() && batch_.size() < count; waiting_.pop_front()) {
    const AgentIndex agent = waiting_.front();
    agents.queued.erase(agent);
    if (agents.awaiting.contains(agent)) batch_.push_back({agent});
  }
  tbb::parallel_for(std::size_t{0}, batch_.size(), [&](std::size_t index) {
    Request& request = batch_[index];
    Walk& walk = agents.walks[request.agent];
    auto& [scratch, route] = workspaces_->of_thread.local();
    router_.find(agents.bodies[request.agent].ground, walk.goal, scratch, route);
    request.work = route.work + kSearchOverheadWork;
    request.found = route.found;
    if (!route.found) return agents.arrive(request.agent, false);
    keep_turns(route, walk);
    set_out(agents, request.agent);
  });
  std::uint64_t work = 0;
  for (const Request& request : batch_) {
    work += request.work;
    ++(request.found ? counters.routes_found : counters.routes_unreachable);
  }
  return work;
}

void RouteQueue::write_state(StateWriter& out) const {
  out.put(std::uint64_t{cursor_}, std::uint64_t{waiting_.size()});
  for (const AgentIndex agent : waiting_) out.put(agent);
}

}  // namespace townsfolk::nav
