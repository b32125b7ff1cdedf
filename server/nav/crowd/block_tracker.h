#pragma once

#include <array>
#include <cstddef>
#include <memory>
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
  // As BlockedMesh::set_blocks(), at the next step.
  void set(std::vector<Block> blocks) { wanted_ = std::move(blocks); }
  // Call it at the start of each step.
  void update(Agents& agents);

  static bool may_reach(const Agents& agents, const GroundPoint& whole_from,
                        const GroundPoint& whole_to);
  // Whether a block is in the way of the rest of a walker's route. `near` is working memory.
  // The blocks before number `first` are known to be out of the way.
  static bool obstructs_route(const Agents& agents, AgentIndex agent, std::vector<Block>& near,
                              std::size_t first = 0);

  // Reading cuts the mesh again but moves no agent, so read it before the bodies.
  void serialize(Agents& agents, StateStream& stream);

 private:
  BlockedMesh::Change cut_ground(Agents& agents, std::span<const Block> blocks);
  void change_ground(Agents& agents, std::span<const Block> blocks);
  void check_routes(Agents& agents);

  // Made at the first block, and then kept, because making it copies the level.
  std::unique_ptr<BlockedMesh> ground_;
  std::optional<std::vector<Block>> wanted_;
  // The word of Agents::to_check to read next.
  std::size_t cursor_ = 0;
  // The first block that has changed in this round of the cursor, and in the round before. Every
  // route has been checked against the blocks before both.
  std::array<std::size_t, 2> first_changed_{};
  std::vector<AgentIndex> batch_;
};

}  // namespace townsfolk::nav
