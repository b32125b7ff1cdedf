#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Finds routes for those who ask, within a budget of counted work for each step. A goal in plain
// sight needs no search, and does not wait for those who do. Nor does anybody wait for the long
// searches that a block can cause, or for those who walk on while their route is thought over.
class RouteQueue {
 public:
  RouteQueue(const Router& router, std::uint32_t work_per_step);
  RouteQueue(const RouteQueue&) = delete;
  RouteQueue& operator=(const RouteQueue&) = delete;
  ~RouteQueue();

  void serve(Agents& agents, CrowdCounters& counters);
  void serialize(Agents& agents, StateStream& stream);

 private:
  enum class Result : std::uint8_t { kLeftAsItWas, kFound, kFoundRoundBlock, kNoWay, kTooLong };
  struct Answer {
    Result result = Result::kLeftAsItWas;
    std::uint32_t work = 0;
  };
  struct Workspace;
  struct Workspaces;

  void try_straight_lines(Agents& agents, CrowdCounters& counters);
  // Each of these returns the work done.
  std::uint64_t serve_waiting(Agents& agents, std::uint64_t budget, CrowdCounters& counters);
  std::uint64_t serve_rethinking(Agents& agents, std::uint64_t budget, CrowdCounters& counters);
  std::uint64_t serve_long(Agents& agents, std::uint64_t budget, CrowdCounters& counters);
  std::uint64_t search_batch(Agents& agents, std::uint32_t work_max, CrowdCounters& counters);
  Answer search(Agents& agents, AgentIndex agent, std::uint32_t work_max, Workspace& own) const;

  const Router& router_;
  std::uint32_t work_per_step_;
  // The words of Agents::asking and Agents::rethinking to read next.
  std::size_t asking_cursor_ = 0;
  std::size_t rethinking_cursor_ = 0;
  std::deque<AgentIndex> waiting_;
  std::deque<AgentIndex> waiting_long_;
  // What long searches have overspent, which later steps make up for.
  std::uint64_t long_debt_ = 0;
  std::vector<AgentIndex> batch_;
  std::vector<Answer> answers_;
  std::unique_ptr<Workspaces> workspaces_;
};

}  // namespace townsfolk::nav
