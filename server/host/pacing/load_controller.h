#pragma once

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

// Chooses, from the time that a thread is busy, how much work it sheds.
class LoadController {
 public:
  static constexpr int kLevelMax = 3;
  static constexpr int kRestoreDelayMaxTicks = 3200;

  struct Thresholds {
    double shed_above_ratio;
    double restore_below_ratio;
    int restore_delay_min_ticks;
  };
  // A late tick slows the town's clock, so detail comes back slowly.
  static constexpr Thresholds kForTick{0.8, 0.5, 100};
  // A late stream only skips frames, and much of its load stays at any frame rate.
  static constexpr Thresholds kForStream{0.85, 0.75, 10};

  explicit LoadController(Thresholds thresholds = kForTick) : thresholds_(thresholds) {}

  // Call once for each tick of the stream.
  void observe(std::int64_t busy_us);
  const Load& load() const { return load_; }

 private:
  void shed();
  void restore();

  Thresholds thresholds_;
  Load load_;
  std::int64_t ticks_at_level_ = 0;
  int calm_ticks_ = 0;
  int restore_delay_ticks_ = thresholds_.restore_delay_min_ticks;
  bool last_restored_ = false;
};

}  // namespace townsfolk::host
