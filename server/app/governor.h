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

// Decides from a thread's times how much work it sheds.
class Governor {
 public:
  static constexpr int kLevelMax = 3;
  static constexpr int kPatienceMaxTicks = 3200;

  struct Temper {
    double shed_above_load;
    double restore_below_load;
    int patience_min_ticks;
  };
  // A tick that runs late costs the clock, so detail is slow to come back.
  static constexpr Temper kForTick{0.8, 0.5, 100};
  // A stream that runs late only skips frames, and much of its load stays at any frame rate.
  static constexpr Temper kForStream{0.85, 0.75, 10};

  explicit Governor(Temper temper = kForTick) : temper_(temper) {}

  // Call once a tick.
  void observe(std::int64_t busy_us);
  const Strain& strain() const { return strain_; }

 private:
  void shed();
  void restore();

  Temper temper_;
  Strain strain_;
  std::int64_t ticks_at_level_ = 0;
  int calm_ticks_ = 0;
  int patience_ticks_ = temper_.patience_min_ticks;
  bool last_restored_ = false;
};

}  // namespace townsfolk::app
