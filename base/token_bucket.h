#pragma once

#include <algorithm>
#include <cstdint>

namespace townsfolk::base {

// A token bucket. It starts full, and may be overdrawn. The caller supplies the time, counted in
// steps such as ticks or microseconds. The burst times kStepsPerSecond must fit in 62 bits.
template <std::int64_t kStepsPerSecond>
class TokenBucket {
 public:
  TokenBucket() = default;
  TokenBucket(std::int64_t per_second, std::int64_t burst, std::int64_t now)
      : per_second_(per_second), burst_(burst), spent_at_(now) {}

  // The whole tokens that are available. Negative while the bucket is overdrawn.
  std::int64_t left(std::int64_t now) const {
    return (burst_ * kStepsPerSecond - debt(now)) / kStepsPerSecond;
  }
  bool is_full(std::int64_t now) const { return debt(now) == 0; }

  // Takes the tokens, even if there are too few.
  void spend(std::int64_t tokens, std::int64_t now) {
    debt_ = debt(now) + tokens * kStepsPerSecond;
    spent_at_ = std::max(spent_at_, now);
  }
  // Takes the tokens only if there are enough.
  bool try_spend(std::int64_t tokens, std::int64_t now) {
    if (left(now) < tokens) return false;
    spend(tokens, now);
    return true;
  }

 private:
  // What is missing from a full bucket. The unit is 1/kStepsPerSecond of a token, so that no
  // fraction of a refill is lost.
  std::int64_t debt(std::int64_t now) const {
    std::int64_t refill = 0;
    if (__builtin_mul_overflow(per_second_, std::max<std::int64_t>(now - spent_at_, 0), &refill))
      return 0;
    return std::max<std::int64_t>(debt_ - refill, 0);
  }

  std::int64_t per_second_ = 0;
  std::int64_t burst_ = 0;
  // The debt at the time `spent_at_`.
  std::int64_t debt_ = 0;
  std::int64_t spent_at_ = 0;
};

}  // namespace townsfolk::base
