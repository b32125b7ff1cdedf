#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/random.h"
#include "cognition/learning/network.h"

namespace townsfolk::learning {

// Fits a network to targets, by Adam on a Huber loss.
class Optimiser {
 public:
  // The network starts with random weights.
  Optimiser(std::size_t inputs, Random random);

  const Network& network() const { return network_; }
  // The inputs for fit(). The caller adds one row for each target.
  SparseRows& batch() { return pass_.inputs[0]; }
  // Takes one gradient step. Returns the mean absolute error before the step.
  float fit(std::span<const float> targets, float rate);
  // Moves the parameters of `follower`, which has the same shape, by `share` of the way towards
  // this network's.
  void blend_into(Network& follower, float share) const;

 private:
  float find_gradient(std::span<const float> targets);

  Network network_;
  Network::Pass pass_;
  // The loss's derivative by each unit of the current layer.
  AlignedFloats slopes_;
  // The loss's derivative by each unit of the layer before it.
  AlignedFloats earlier_slopes_;
  SparseRows sparse_slopes_;
  AlignedFloats transposed_;
  // The gradient and Adam's two moments have the same layout as the parameters.
  AlignedFloats gradient_;
  AlignedFloats momentum_;
  AlignedFloats mean_square_;
  // Adam's bias correction: the remaining weight of the mean squares' initial zeros.
  float start_share_ = 1;
};

}  // namespace townsfolk::learning
