#include "server/host/pacing/load_controller.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "server/host/pacing/pacer.h"

namespace townsfolk::host {
namespace {

constexpr double kLoadSmoothing = 0.1;
// One very long tick, caused by a reload or a suspension, must not fill the smoothed load.
constexpr double kSmoothedLoadMax = 2;
// Just after a restore the periods are this short, so that a level that is too heavy ends soon.
constexpr int kTrialPeriodTicks = 3;
// If work is shed again within this time after a restore, that restore has failed.
constexpr int kProbationTicks = 600;
// If the load has fallen by this much since a restore failed, the next one need not wait longer.
constexpr double kFallRatio = 0.1;
constexpr double kBusyDelayFactor = 5;

}  // namespace

void LoadController::observe(std::int64_t busy_us) {
  const double ratio = static_cast<double>(busy_us) / kTickUs;
  *std::shift_left(ratios_.begin(), ratios_.end(), 1) = ratio;
  load_.ratio += (std::min(ratio, kSmoothedLoadMax) - load_.ratio) * kLoadSmoothing;
  ++tick_;
  if (is_overloaded()) {
    calm_ticks_ = 0;
    if (load_.level < kLevelMax) shed();
  } else if (load_.level > 0 && load_.ratio < thresholds_.shed_above_ratio) {
    calm_ticks_ += load_.ratio < thresholds_.calm_below_ratio ? 1 : 1 / kBusyDelayFactor;
    if (may_restore()) restore();
  }
}

double LoadController::sustained_ratio(int period_ticks) const {
  double lowest = INFINITY;
  for (int period = 0; period < kPeriods; ++period) {
    const auto last = ratios_.rbegin() + period * period_ticks;
    lowest = std::min(lowest, std::accumulate(last, last + period_ticks, 0.0) / period_ticks);
  }
  return lowest;
}

// Only the ticks since the last change of level count.
bool LoadController::is_overloaded() const {
  const std::int64_t ticks = tick_ - level_changed_at_;
  const bool on_trial =
      restores_.at(load_.level + 1).tick == level_changed_at_ && ticks < std::ssize(ratios_);
  const int period_ticks = on_trial ? kTrialPeriodTicks : kPeriodTicks;
  return ticks >= kPeriods * period_ticks &&
         sustained_ratio(period_ticks) > thresholds_.shed_above_ratio;
}

bool LoadController::may_restore() const {
  const Restore& last = restores_.at(load_.level);
  const bool has_fallen = sustained_ratio(kPeriodTicks) < last.ratio - kFallRatio;
  return calm_ticks_ >= (has_fallen ? thresholds_.restore_delay_min_ticks : last.delay_ticks);
}

// Each failed restore doubles the delay before the next, so that the level does not keep changing.
void LoadController::shed() {
  Restore& last = restores_.at(++load_.level);
  last.delay_ticks = tick_ - last.tick < kProbationTicks
                         ? std::min(2 * last.delay_ticks, kRestoreDelayMaxTicks)
                         : thresholds_.restore_delay_min_ticks;
  ++load_.sheds;
  level_changed_at_ = tick_;
}

void LoadController::restore() {
  Restore& last = restores_.at(load_.level--);
  last.tick = level_changed_at_ = tick_;
  last.ratio = sustained_ratio(kPeriodTicks);
  ++load_.restores;
  calm_ticks_ = 0;
}

}  // namespace townsfolk::host
