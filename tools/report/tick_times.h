#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>

#include "server/sim/simulation.h"

namespace townsfolk::report {

// The wall time of ticks and their phases, in memory that does not grow with the run.
class TickTimes {
 public:
  void start_tick() { tick_start_ = phase_start_ = Clock::now(); }
  // The last phase ends the tick.
  void end_phase(sim::Phase phase);

  // The result is accurate to 1%.
  double percentile_ms(double percent) const;
  double max_ms() const { return max_ms_; }
  double mean_ms(sim::Phase phase) const;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point tick_start_;
  Clock::time_point phase_start_;
  std::array<double, sim::kPhaseNames.size()> phase_total_ms_{};
  std::map<int, std::int64_t> ticks_by_bucket_;
  std::int64_t ticks_ = 0;
  double max_ms_ = 0;
};

}  // namespace townsfolk::report
