#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cognition/learning/trainer.h"

namespace townsfolk::report {

// Scores a policy now and then as it is trained, on goals that it never trains on.
class LearningCurve {
 public:
  static constexpr std::size_t kTrials = 100;

  struct Sample {
    std::int64_t decisions = 0;
    float score = 0;
    float score_without_search = 0;
    float error = 0;
  };

  // The rules must outlive this object.
  explicit LearningCurve(const learning::Rules& rules);

  // Call after each round, with the share of the training that is done.
  void add(const learning::Trainer& trainer, float fraction);

  const Sample& last() const { return samples_.back(); }
  float greedy_score() const { return greedy_score_; }
  std::string svg(const std::string& world_name) const;

 private:
  const learning::Rules& rules_;
  std::vector<learning::Trial> trials_;
  float greedy_score_;
  std::vector<Sample> samples_;
};

}  // namespace townsfolk::report
