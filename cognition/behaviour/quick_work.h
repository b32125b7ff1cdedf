#pragma once

#include <cmath>
#include <limits>

#include "cognition/behaviour/code.h"

// What the steps of quick_steps.h do to the bytes.
namespace townsfolk::behaviour {

template <typename Number>
std::size_t accepted(const Step& step, const std::byte* left_at, const std::byte* right_at) {
  const auto left = load<Number>(left_at);
  const auto right = load<Number>(right_at);
  const int order = static_cast<int>(left >= right) + static_cast<int>(left > right);
  return (step.accepts >> order) & 1U;
}

inline std::int64_t wrapped_sum(const Step& step, const std::byte* left, const std::byte* right) {
  const std::uint64_t sum = load<std::uint64_t>(left) + load<std::uint64_t>(right);
  return static_cast<std::int64_t>(sum << step.unused_bits) >> step.unused_bits;
}

// Gives false if the result is out of range. The general path then handles the command.
inline bool calculate_into(const Step& step, std::byte* target, const std::byte* left,
                           const std::byte* right) {
  const double result = calculate_real(load<double>(left), step.arithmetic, load<double>(right));
  if (!(std::abs(result) <= std::numeric_limits<float>::max())) return false;
  store<double>(target, step.unused_bits == 0 ? result : static_cast<float>(result));
  return true;
}

}  // namespace townsfolk::behaviour
