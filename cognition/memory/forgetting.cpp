#include "cognition/memory/forgetting.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace townsfolk::memory {

float Forgetting::strength(const Trace& trace, double now) const {
  // A stored time may have been rounded up.
  const auto since = static_cast<float>(std::max(0.0, now - trace.recalled_at));
  return trace.strength * std::pow(1 + trace.rate * since, -exponent);
}

float Forgetting::lifetime(const Trace& trace) const {
  if (trace.strength < threshold) return 0;
  if (trace.rate == 0) return std::numeric_limits<float>::infinity();
  return (std::pow(trace.strength / threshold, 1 / exponent) - 1) / trace.rate;
}

Trace Forgetting::recalled(const Trace& trace, std::uint32_t earlier_recalls, double now) const {
  const float before = strength(trace, now);
  const float slowed_so_far =
      std::min(std::pow(slowing, static_cast<float>(earlier_recalls)), slowest);
  return {now, before + step_up * (1 - before),
          trace.rate / std::min(slowing, slowest / slowed_so_far)};
}

}  // namespace townsfolk::memory
