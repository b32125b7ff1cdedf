#include "server/app/governor.h"

#include <algorithm>

#include "server/app/pacer.h"

namespace townsfolk::app {
namespace {

constexpr double kLoadSmoothing = 0.1;
// One very long tick, such as a reload's or a suspended process's, is not overload.
constexpr double kCountedLoadMax = 2;
// What a level saves takes this long to show in the load.
constexpr int kShedSpacingTicks = 10;
// A restore that is undone sooner has failed.
constexpr int kProbationTicks = 200;

}  // namespace

void Governor::observe(std::int64_t busy_us) {
  const double load = std::min(static_cast<double>(busy_us) / kTickUs, kCountedLoadMax);
  strain_.load += (load - strain_.load) * kLoadSmoothing;
  ++ticks_at_level_;
  calm_ticks_ =
      strain_.level > 0 && strain_.load < temper_.restore_below_load ? calm_ticks_ + 1 : 0;
  const bool overloaded = std::min(load, strain_.load) > temper_.shed_above_load;
  const bool may_shed = last_restored_ || ticks_at_level_ >= kShedSpacingTicks;
  if (overloaded && may_shed && strain_.level < kLevelMax) {
    shed();
  } else if (calm_ticks_ >= patience_ticks_) {
    restore();
  }
}

// Where one level is too light and the next too heavy, the tries grow rare.
void Governor::shed() {
  if (last_restored_) {
    patience_ticks_ = ticks_at_level_ < kProbationTicks
                          ? std::min(2 * patience_ticks_, kPatienceMaxTicks)
                          : temper_.patience_min_ticks;
  }
  ++strain_.level;
  ++strain_.sheds;
  ticks_at_level_ = 0;
  last_restored_ = false;
}

void Governor::restore() {
  if (last_restored_) patience_ticks_ = temper_.patience_min_ticks;
  --strain_.level;
  ++strain_.restores;
  ticks_at_level_ = calm_ticks_ = 0;
  last_restored_ = true;
}

}  // namespace townsfolk::app
