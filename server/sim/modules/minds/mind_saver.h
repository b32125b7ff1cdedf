#pragma once

#include "server/sim/modules/minds/mind.h"

namespace townsfolk::saved {
class Mind;
}

namespace townsfolk::sim {

// Writes the section "minds" as it was at a cut. It may run on another thread than the tick's.
class MindSaver {
 public:
  MindSaver(MindPool& pool, Cut& cut);

  bool operator()(Slot npc, saved::Mind& out, NpcOutput& more);

 private:
  void save(const Mind& mind, saved::Mind& out, SnapshotWriter& writer) const;
  void describe(const Mind& mind, NpcRecord& record) const;

  // Only its world is read.
  const Town& town_;
  MindPool::Captured minds_;
  const Roster& roster_;
  std::uint32_t tick_;
  double now_s_;
};

}  // namespace townsfolk::sim
