#include "tools/report/tick_times.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace townsfolk::report {
namespace {

constexpr double kBucketsPerE = 100;

}  // namespace

void TickTimes::end_phase(sim::Phase phase) {
  using Ms = std::chrono::duration<double, std::milli>;
  const Clock::time_point now = Clock::now();
  phase_total_ms_.at(static_cast<std::size_t>(phase)) +=
      Ms(now - std::exchange(phase_start_, now)).count();
  if (phase != sim::Phase::kChanges) return;
  const double tick_ms = std::max(Ms(now - tick_start_).count(), 1e-6);
  ++ticks_by_bucket_[static_cast<int>(std::ceil(std::log(tick_ms) * kBucketsPerE))];
  ++ticks_;
  max_ms_ = std::max(max_ms_, tick_ms);
}

double TickTimes::percentile_ms(double percent) const {
  double wanted = static_cast<double>(ticks_) * percent / 100;
  for (const auto& [bucket, ticks] : ticks_by_bucket_) {
    wanted -= static_cast<double>(ticks);
    if (wanted <= 0) return std::min(max_ms_, std::exp(bucket / kBucketsPerE));
  }
  return max_ms_;
}

double TickTimes::mean_ms(sim::Phase phase) const {
  return phase_total_ms_.at(static_cast<std::size_t>(phase)) /
         static_cast<double>(std::max<std::int64_t>(ticks_, 1));
}

}  // namespace townsfolk::report
