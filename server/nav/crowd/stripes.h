#pragma once

#include <cstdint>

#include "server/nav/crowd/agents.h"

namespace townsfolk::nav {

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
        count_((agents.watch_map.cell_at(agents.mesh().bounds().high + 1.0F).row + shift_) /
                   kPeriod +
               1) {}

  // The number of stripes that steer in this step.
  int count() const { return count_; }
  int first_row_seen(int stripe) const { return stripe * kPeriod - shift_; }
  bool sees(WatchCell cell) const { return shifted(cell) % kPeriod < kRowsSeen; }
  unsigned that_sees(WatchCell cell) const { return shifted(cell) / kPeriod; }

 private:
  static constexpr int kPeriod = kRows * kCycleTicks;

  unsigned shifted(WatchCell cell) const { return cell.row + shift_; }

  int shift_;
  int count_;
};

}  // namespace townsfolk::nav
