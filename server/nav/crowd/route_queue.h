#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Finds routes for those who ask, within a budget of counted work for each step. A goal in plain
// sight needs no search, and does not wait for those who do.
class RouteQueue {
 public:
  RouteQueue(const Router& router, std::uint32_t work_per_step);
  RouteQueue(const RouteQueue&) = delete;
  RouteQueue& operator=(const RouteQueue&) = delete;
  ~RouteQueue();

  void serve(Agents& agents, CrowdCounters& counters);
  void write_state(StateWriter& out) const;

 private:
  struct Request {
    AgentIndex agent = 0;
    std::uint32_t work = 0;
    bool found = false;
  };
  struct Workspaces;

  void take_new_requests(Agents& agents);
  void try_straight_lines(Agents& agents, CrowdCounters& counters);
  // Returns the work done.
  std::uint64_t search(Agents& agents, std::size_t count, CrowdCounters& counters);

  const Router& router_;
  std::uint32_t work_per_step_;
  // The word of Agents::asking to read next, so that a flood of requests starves no index.
  std::size_t cursor_ = 0;
  std::deque<AgentIndex> waiting_;
  std::vector<Request> batch_;
  std::unique_ptr<Workspaces> workspaces_;
};

}  // namespace townsfolk::nav
