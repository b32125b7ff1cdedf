#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "server/nav/crowd/agents.h"

namespace townsfolk::nav {

// A goal under a block moves to open ground this far off at most.
inline constexpr float kGoalShiftMaxM = 3;

// Updates a crowd when the blocks change. The mesh itself keeps agents off blocks, so routes can be
// checked a few at a time, and replaced as the budget allows.
class BlockTracker {
 public:
  void set(std::vector<Block> blocks) { wanted_ = std::move(blocks); }
  // Call it at the start of each step.
  void update(Agents& agents);

  static bool may_reach(const Agents& agents, const GroundPoint& whole_from,
                        const GroundPoint& whole_to);
  // Whether a block is in the way of the rest of a walker's route. `near` is working memory.
  static bool obstructs_route(const Agents& agents, AgentIndex agent, std::vector<Block>& near);

  // Reading cuts the mesh again but moves no agent, so read it before the bodies.
  void serialize(Agents& agents, StateStream& stream);

 private:
  void change_ground(Agents& agents, std::vector<Block> blocks);
  void check_routes(Agents& agents);

  std::vector<Block> blocks_;
  std::optional<std::vector<Block>> wanted_;
  // The word of Agents::to_check to read next.
  std::size_t cursor_ = 0;
  std::vector<AgentIndex> batch_;
};

}  // namespace townsfolk::nav
