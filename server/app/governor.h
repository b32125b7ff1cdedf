#pragma once

#include <cstdint>

namespace townsfolk::app {

// How hard one thread works, and how much work it has been spared.
struct Strain {
  // From 0, where nothing is shed, to Governor::kLevelMax.
  int level = 0;
  // The busy share of a tick's 50 ms, smoothed over about half a second.
  double load = 0;
  std::uint64_t sheds = 0;
  std::uint64_t restores = 0;
};

// Decides from a thread's times how much work it sheds. It is quick to shed and slow to restore.
class Governor {
 public:
  static constexpr int kLevelMax = 3;
  static constexpr double kShedAboveLoad = 0.8;
  static constexpr double kRestoreBelowLoad = 0.5;
  static constexpr int kPatienceMinTicks = 100;
  static constexpr int kPatienceMaxTicks = 32 * kPatienceMinTicks;

  // Call once a tick.
  void observe(std::int64_t busy_us);
  const Strain& strain() const { return strain_; }

 private:
  void shed();
  void restore();

  Strain strain_;
  std::int64_t ticks_at_level_ = 0;
  int calm_ticks_ = 0;
  int patience_ticks_ = kPatienceMinTicks;
  bool last_restored_ = false;
};

}  // namespace townsfolk::app
