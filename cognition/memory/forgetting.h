#pragma once

#include <cstdint>

namespace townsfolk::memory {

// How strong one memory is, from its last recall on. Any unit of time will do.
struct Trace {
  double recalled_at = 0;
  float strength = 1;  // M₀
  float rate = 0;      // α·β, less the slowing of its recalls
};

// The forgetting curve, M = M₀ · (1 + rate · Δt)^(−ψ).
struct Forgetting {
  float exponent = 0.135F;  // ψ
  float step_up = 0.6F;     // μ
  float threshold = 0.25F;  // M_z
  // Each recall divides the rate by `slowing`, until together they have divided it by `slowest`.
  float slowing = 10;
  float slowest = 30;

  float strength(const Trace& trace, double now) const;
  // Gives the time from the last recall until the strength falls to the threshold. It is infinite
  // at a rate of 0.
  float lifetime(const Trace& trace) const;
  double forgotten_at(const Trace& trace) const { return trace.recalled_at + lifetime(trace); }
  Trace recalled(const Trace& trace, std::uint32_t earlier_recalls, double now) const;
};

}  // namespace townsfolk::memory
