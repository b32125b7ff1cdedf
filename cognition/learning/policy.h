#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cognition/learning/day.h"
#include "cognition/learning/features.h"
#include "cognition/learning/network.h"

namespace townsfolk::learning {

// The result of training: a value function that predicts the future score of any situation, for any
// targets.
struct Policy {
  // The fingerprint of the rules that the policy was trained for.
  std::uint64_t fingerprint = 0;
  std::vector<int> walk_minutes;
  int days = 1;

  // The score that a network output of 1 stands for.
  float scale = 1;
  Network network;
};

// Evaluates moves with a policy. It holds one thread's working memory. The rules and the policy
// must outlive it.
class Evaluator {
 public:
  Evaluator(const Rules& rules, const Policy& policy)
      : rules_(rules), policy_(policy), features_(rules) {}

  // Call it first, and again whenever the policy has changed. The outlook is not copied.
  void set_goal(const Bounds& targets, const Outlook& outlook);
  // Returns the predicted future score after each move, which is 0 at the last nightfall. Valid
  // until the next call.
  std::span<const float> future_scores(std::span<const Move> moves);

 private:
  // A day's situations share most of their parts. So each part's contribution to the first layer is
  // computed once, and cached as a row.
  struct CachedPart {
    std::int32_t key = INT32_MIN;
    std::uint32_t row = 0;
  };
  static constexpr int kCacheBits = 6;

  void forget();
  void add_input(const Situation& situation);

  const Rules& rules_;
  const Policy& policy_;
  Features features_;
  Bounds targets_;
  const Outlook* outlook_ = nullptr;
  std::array<std::array<CachedPart, 1 << kCacheBits>, Features::kPartsMax> cached_parts_{};
  AlignedFloats part_rows_;
  std::uint32_t known_rows_ = 0;
  SparseRows new_parts_;
  Network::Pass pass_;
  std::vector<float> future_scores_;
};

}  // namespace townsfolk::learning
