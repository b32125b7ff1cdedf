#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/minds/mind.h"

namespace townsfolk::sim {

// Gives each NPC a turn once in every `glance`: an equal share of the slots in each tick. A turn
// reads only the MindSummary. It bends the walk of an NPC that is watched, and finds out whether
// the NPC must glance.
class GlanceTurns {
 public:
  explicit GlanceTurns(MindPool& pool) : pool_(pool), town_(pool.town) {}

  // Takes this tick's turns, and lists those who glance, in order.
  std::span<const Slot> take();
  // The glances that have had to wait for a later turn, because a tick's budget was spent.
  std::uint64_t postponed_count() const { return postponed_; }

 private:
  void take_turn(Slot npc, std::vector<Slot>& due);
  float sway_of(Slot npc) const;
  void keep_to_budget(std::size_t turns);

  MindPool& pool_;
  Town& town_;
  std::vector<std::uint32_t> chunk_starts_;
  Chunks<Slot> found_;
  std::vector<Slot> due_;
  std::uint64_t postponed_ = 0;
};

}  // namespace townsfolk::sim
