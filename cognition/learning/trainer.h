#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cognition/learning/optimiser.h"
#include "cognition/learning/policy.h"
#include "cognition/learning/trials.h"

namespace townsfolk::learning {

// Learns a policy by simulating episodes with random goals, and fitting the network to their
// lambda-returns. The same rules, seed and rounds give the same policy, bit for bit.
class Trainer {
 public:
  // The rules must outlive the trainer.
  Trainer(const Rules& rules, std::uint64_t seed);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  // Trains for about a millisecond. `progress` goes from 0 to 1 over the training, and lowers the
  // learning rate.
  void run_round(float progress);

  const Policy& policy() const { return policy_; }
  std::int64_t decisions() const { return decisions_; }
  // The recent mean error of the policy's predictions, as a score.
  float error() const { return error_ * policy_.scale; }

 private:
  struct Sample {
    Situation situation;
    // The samples of one episode share it.
    std::shared_ptr<const Trial> trial;
    float future_score = 0;
  };
  // One decision of the current episode.
  struct Choice {
    Situation situation;
    float best_value = 0;
    // The weight of the next situation's error in this one's return. It is 0 unless the best move
    // was made.
    float next_share = 0;
    float next_forecast = 0;
  };

  std::size_t explore(std::span<const float> future_scores);
  void run_episode();
  void store_samples(const std::shared_ptr<const Trial>& trial);
  void fit_batch(float rate);

  const Rules& rules_;
  Random random_;
  // The largest random bonus that a move gets during exploration.
  float exploration_bonus_;
  TypicalGeography geography_;
  Features features_;
  Optimiser optimiser_;
  // Its weights are a moving average of the optimiser's, which makes its choices steadier.
  Policy policy_;
  Evaluator evaluator_;

  std::vector<Move> moves_;
  std::vector<Choice> choices_;
  std::vector<Sample> samples_;  // The replay buffer, used as a ring.
  std::vector<float> batch_targets_;
  std::int64_t decisions_ = 0;
  std::int64_t rounds_ = 0;
  float error_ = 0;
};

// Returns the number of training rounds for rules of this size, times `effort`.
std::int64_t rounds_for(const Rules& rules, double effort);

// `after_round` is given the share of the work that is done.
Policy train(const Rules& rules, std::uint64_t seed, std::int64_t rounds,
             const std::function<void(const Trainer&, float)>& after_round = {});

}  // namespace townsfolk::learning
