#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "server/nav/crowd/agents.h"

namespace townsfolk::nav {

// Updates a crowd when the blocks change, or a gate shuts or opens. A shut gate is a block on the
// surfaces of those that it stops. The mesh itself keeps agents off blocks, so routes can be
// checked a few at a time, and replaced as the budget allows.
class BlockTracker {
 public:
  explicit BlockTracker(const CrowdOptions& options)
      : gates_(options.gates), grounds_(options.kinds.size()) {}

  // As BlockedMesh::set_blocks(), at the next step.
  void set(std::vector<Block> blocks) { wanted_ = std::move(blocks); }
  void set_shut_gates(GateSet gates) { wanted_shut_ = gates; }
  // Call it at the start of each step.
  void update(Agents& agents);

  // As Crowd::gate_in_the_way(). The points are the level's.
  std::optional<std::size_t> gate_between(const Surface& surface, const GroundPoint& from,
                                          const GroundPoint& to, float within_m) const;
  // Whether a block is in the way of the rest of a walker's route. `near` is working memory.
  // The blocks before number `first` are known to be out of the way.
  static bool obstructs_route(const Agents& agents, AgentIndex agent, std::vector<Block>& near,
                              std::size_t first = 0);

  // Reading cuts the mesh again but moves no agent, so read it before the bodies.
  void serialize(Agents& agents, StateStream& stream);

 private:
  std::vector<Block> blocks_on(const Surface& surface) const;
  BlockedMesh::Change cut_ground(Agents& agents, std::size_t kind, std::span<const Block> blocks);
  // Returns whether the kind's blocks have changed.
  bool change_ground(Agents& agents, std::size_t kind);
  void check_routes(Agents& agents);

  std::vector<Block> gates_;
  // By kind. Each is made at its first block, and then kept, because making it copies the level.
  std::vector<std::unique_ptr<BlockedMesh>> grounds_;
  std::vector<Block> blocks_;
  std::optional<std::vector<Block>> wanted_;
  GateSet shut_ = 0;
  GateSet wanted_shut_ = 0;
  // The word of Agents::to_check to read next.
  std::size_t cursor_ = 0;
  // The first block that has changed in this round of the cursor, and in the round before. Every
  // route has been checked against the blocks before both.
  std::array<std::size_t, 2> first_changed_{};
  std::vector<AgentIndex> batch_;
};

}  // namespace townsfolk::nav
