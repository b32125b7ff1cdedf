#pragma once

#include <cstdint>

#include "server/nav/crowd/agents.h"

namespace townsfolk::nav {

// An agent that a stripe sees.
struct SeenAgent {
  AgentIndex agent : 31;
  // It is in the stripe itself, and on the move.
  AgentIndex steers : 1;
};

// The level is cut into stripes along x, and at each step every fourth stripe steers. So a step
// sorts only a third of the bodies, each stripe is a task that fits a core's cache, and no task
// writes to a body that another reads.
class Stripes {
 public:
  // A stripe's height in rows of cells. Its agents also see one row on each side.
  static constexpr int kRows = 8;
  static constexpr int kRowsSeen = kRows + 2;

  explicit Stripes(const Agents& agents)
      : shift_(kPeriod + 1 - static_cast<int>(agents.now % kCycleTicks) * kRows),
        count_((agents.watch_map.last_cell().row + shift_) / kPeriod + 1) {}

  // The number of stripes that steer in this step.
  int count() const { return count_; }
  int first_row_seen(int stripe) const { return stripe * kPeriod - shift_; }
  bool sees(WatchCell cell) const { return shifted(cell) % kPeriod < kRowsSeen; }
  // Whether the cell is in a stripe itself, and not only in a row beside it.
  bool owns(WatchCell cell) const { return shifted(cell) % kPeriod - 1 < kRows; }
  unsigned that_sees(WatchCell cell) const { return shifted(cell) / kPeriod; }

 private:
  static constexpr int kPeriod = kRows * kCycleTicks;

  unsigned shifted(WatchCell cell) const { return cell.row + shift_; }

  int shift_;
  int count_;
};

}  // namespace townsfolk::nav
