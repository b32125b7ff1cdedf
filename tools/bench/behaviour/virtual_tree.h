#pragma once

#include <cstdint>
#include <memory>

#include "cognition/behaviour/value.h"
#include "tools/bench/behaviour/workload.h"

namespace townsfolk::bench {

// The baseline: the usual tree of virtual nodes, one copy for each NPC. Its leaves are compiled
// C++ that works straight on the NPC's fields, and its composites resume their running child.
class VirtualNode {
 public:
  virtual ~VirtualNode() = default;
  virtual behaviour::Status tick(Worker& npc, std::int64_t now_ms) = 0;
};

struct WorkerAnimations {
  std::uint32_t sit;
  std::uint32_t eat;
  std::uint32_t work;
};

std::unique_ptr<VirtualNode> make_worker_tree(WorkerAnimations animations);

}  // namespace townsfolk::bench
