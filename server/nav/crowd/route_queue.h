#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Finds routes for agents, within a budget of counted work for each step. A goal in plain sight
// needs no search, and does not wait in the queue. Two kinds of search have their own share of the
// budget, so that they delay nobody else: long searches around blocks, and new routes for agents
// that are still walking.
class RouteQueue {
 public:
  explicit RouteQueue(std::uint32_t work_per_step);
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
    // The goal that it was given, where the search has moved that off a block.
    std::optional<GroundPoint> blocked_spot;
  };
  struct Workspace;
  struct Workspaces;

  void try_straight_lines(Agents& agents, CrowdCounters& counters);
  // The serve_*() methods and search_batch() return the work that they did.
  std::uint64_t serve_waiting(Agents& agents, std::uint64_t budget, CrowdCounters& counters);
  std::uint64_t serve_reroutes(Agents& agents, std::uint64_t budget, CrowdCounters& counters);
  std::uint64_t serve_long(Agents& agents, std::uint64_t budget, CrowdCounters& counters);
  std::uint64_t search_batch(Agents& agents, std::uint32_t work_max, CrowdCounters& counters);
  static Answer search(Agents& agents, AgentIndex agent, std::uint32_t work_max, Workspace& own);

  std::uint32_t work_per_step_;
  // The words of Agents::asking and Agents::to_reroute to read next.
  std::size_t asking_cursor_ = 0;
  std::size_t reroute_cursor_ = 0;
  std::deque<AgentIndex> waiting_;
  std::deque<AgentIndex> waiting_long_;
  // The work by which long searches exceeded their budget. Later steps pay it back.
  std::uint64_t long_debt_ = 0;
  std::vector<AgentIndex> batch_;
  std::vector<Answer> answers_;
  std::unique_ptr<Workspaces> workspaces_;
};

}  // namespace townsfolk::nav
