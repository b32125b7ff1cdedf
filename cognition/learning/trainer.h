#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "cognition/learning/optimiser.h"
#include "cognition/learning/policy.h"
#include "cognition/learning/trials.h"

namespace townsfolk::learning {

// Learns a policy by living random goals in the model of the day, and fitting the network to the
// lambda-returns of what it met. The same rules, seed and rounds give the same policy, bit for bit.
class Trainer {
 public:
  // The rules must outlive it.
  Trainer(const Rules& rules, std::uint64_t seed);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  // About a millisecond's work. `progress` goes from 0 to 1 over the training, and slows learning.
  void run_round(float progress);

  const Policy& policy() const { return policy_; }
  std::int64_t decisions() const { return decisions_; }
  // The mean error of the policy's forecasts of late, as a score.
  float error() const { return error_ * policy_.scale; }

 private:
  struct Lesson {
    Situation situation;
    Bounds targets;
    float to_come = 0;
  };
  // A decision, until its trial is over.
  struct Choice {
    Situation situation;
    float best_worth = 0;
    // What the best move's worth takes from the next situation, if it was the move that was made.
    float next_share = 0;
    float next_forecast = 0;
  };

  std::size_t explore(std::span<const float> prospects);
  void live_trial();
  void remember(const Bounds& targets);
  void study(float rate);

  const Rules& rules_;
  Random random_;
  // The most by which a move may seem better than it is, when exploring.
  float temptation_;
  TypicalGeography geography_;
  Features features_;
  Optimiser optimiser_;
  // Its weights are a moving average of the optimiser's, which makes its choices steadier.
  Policy policy_;
  Judge judge_;

  std::vector<Move> moves_;
  std::vector<Choice> choices_;
  std::vector<Lesson> lessons_;  // A ring.
  std::vector<float> batch_targets_;
  std::int64_t decisions_ = 0;
  std::int64_t rounds_ = 0;
  float error_ = 0;
};

// The rounds that suit rules of this size, times `effort`.
std::int64_t rounds_for(const Rules& rules, double effort);

// `after_round` is given the share of the work that is done.
Policy train(const Rules& rules, std::uint64_t seed, std::int64_t rounds,
             const std::function<void(const Trainer&, float)>& after_round = {});

}  // namespace townsfolk::learning
