#pragma once

#include <array>
#include <cstdint>

namespace townsfolk::host {

// How busy one thread is, and how much work it sheds.
struct Load {
  // From 0, where nothing is shed, to LoadController::kLevelMax.
  int level = 0;
  // The busy share of a tick's 50 ms, smoothed over about half a second.
  double ratio = 0;
  // How often the level has gone up.
  std::uint64_t sheds = 0;
  // How often the level has gone down.
  std::uint64_t restores = 0;
};

// Chooses, from the time that a thread is busy, how much work it sheds. Only sustained load sheds a
// level. The only way to learn what the lower level would cost now is to try it, so the controller
// does that after a delay, which grows while the tries fail.
class LoadController {
 public:
  static constexpr int kLevelMax = 3;
  static constexpr int kRestoreDelayMaxTicks = 1200;

  struct Thresholds {
    double shed_above_ratio;
    // Between this ratio and `shed_above_ratio`, the delay of a restore is five times as long.
    double calm_below_ratio;
    int restore_delay_min_ticks;
  };
  // A late tick slows the town's clock, so detail comes back slowly.
  static constexpr Thresholds kForTick{0.8, 0.5, 40};
  // A late stream only skips frames, and much of its load stays at any frame rate.
  static constexpr Thresholds kForStream{0.85, 0.75, 10};

  explicit LoadController(Thresholds thresholds = kForTick) : thresholds_(thresholds) {}

  // Call once for each tick of the stream.
  void observe(std::int64_t busy_us);
  const Load& load() const { return load_; }

 private:
  // Load is sustained if it is in each of this many periods, one after another.
  static constexpr int kPeriods = 3;
  static constexpr int kPeriodTicks = 8;

  // The last try to go from one level to the one below.
  struct Restore {
    std::int64_t tick = INT32_MIN;
    // The sustained load just before the try.
    double ratio = 0;
    // The delay before the next try.
    int delay_ticks = 0;
  };

  // The lowest mean load of the last kPeriods periods of that length.
  double sustained_ratio(int period_ticks) const;
  bool is_overloaded() const;
  bool may_restore() const;
  void shed();
  void restore();

  Thresholds thresholds_;
  Load load_;
  // The newest is last.
  std::array<double, std::size_t{kPeriods} * kPeriodTicks> ratios_{};
  std::int64_t tick_ = 0;
  std::int64_t level_changed_at_ = 0;
  // The part of the restore's delay that has passed. A short peak pauses it, and does not reset it.
  double calm_ticks_ = 0;
  // By the level that is left. One more than the highest, so that each level has one above it.
  std::array<Restore, kLevelMax + 2> restores_;
};

}  // namespace townsfolk::host
