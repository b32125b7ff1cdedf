#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cognition/learning/day.h"
#include "cognition/learning/features.h"
#include "cognition/learning/network.h"

namespace townsfolk::learning {

// What training gives: the score that is still to come from any situation, for any targets.
struct Policy {
  // Of the rules that it was trained for.
  std::uint64_t fingerprint = 0;
  std::vector<int> walk_minutes;
  int days = 1;

  // The score for which the network gives 1.
  float scale = 1;
  Network network;
};

// Asks a policy about moves. It holds one thread's working memory, and both arguments must last.
class Judge {
 public:
  Judge(const Rules& rules, const Policy& policy)
      : rules_(rules), policy_(policy), features_(rules) {}

  // Call it first, and again whenever the policy has changed.
  void aim_at(const Bounds& targets);
  // The score to come after each move, until the next call. At the last nightfall it is 0.
  std::span<const float> prospects(std::span<const Move> moves);

 private:
  // A day's situations share most of their parts, so what each part adds to the first layer is
  // worked out once, and kept as a row.
  struct Memo {
    std::int32_t key = INT32_MIN;
    std::uint32_t row = 0;
  };
  static constexpr int kMemoBits = 6;

  void forget();
  void add_input(const Situation& situation);

  const Rules& rules_;
  const Policy& policy_;
  Features features_;
  Bounds targets_;
  std::array<std::array<Memo, 1 << kMemoBits>, Features::kPartsMax> memos_{};
  AlignedFloats part_rows_;
  std::uint32_t known_rows_ = 0;
  SparseRows new_parts_;
  Network::Pass pass_;
  std::vector<float> prospects_;
};

}  // namespace townsfolk::learning
