#include "server/host/pacing/load_controller.h"

#include <algorithm>

#include "server/host/pacing/pacer.h"

namespace townsfolk::host {
namespace {

constexpr double kLoadSmoothing = 0.1;
// One very long tick, caused by a reload or a suspension, must not count as overload.
constexpr double kCountedLoadMax = 2;
// The effect of a new level takes this long to show in the load.
constexpr int kShedSpacingTicks = 10;
// If work is shed again within this time after a restore, that restore has failed.
constexpr int kProbationTicks = 200;

}  // namespace

void LoadController::observe(std::int64_t busy_us) {
  const double ratio = std::min(static_cast<double>(busy_us) / kTickUs, kCountedLoadMax);
  load_.ratio += (ratio - load_.ratio) * kLoadSmoothing;
  ++ticks_at_level_;
  calm_ticks_ =
      load_.level > 0 && load_.ratio < thresholds_.restore_below_ratio ? calm_ticks_ + 1 : 0;
  const bool overloaded = std::min(ratio, load_.ratio) > thresholds_.shed_above_ratio;
  const bool may_shed = last_restored_ || ticks_at_level_ >= kShedSpacingTicks;
  if (overloaded && may_shed && load_.level < kLevelMax) {
    shed();
  } else if (calm_ticks_ >= restore_delay_ticks_) {
    restore();
  }
}

// Each failed restore doubles the delay before the next, so that the level does not keep changing.
void LoadController::shed() {
  if (last_restored_) {
    restore_delay_ticks_ = ticks_at_level_ < kProbationTicks
                               ? std::min(2 * restore_delay_ticks_, kRestoreDelayMaxTicks)
                               : thresholds_.restore_delay_min_ticks;
  }
  ++load_.level;
  ++load_.sheds;
  ticks_at_level_ = 0;
  last_restored_ = false;
}

void LoadController::restore() {
  if (last_restored_) restore_delay_ticks_ = thresholds_.restore_delay_min_ticks;
  --load_.level;
  ++load_.restores;
  ticks_at_level_ = calm_ticks_ = 0;
  last_restored_ = true;
}

}  // namespace townsfolk::host
