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
  // It starts from random weights.
  Optimiser(std::size_t inputs, Random random);

  const Network& network() const { return network_; }
  // The caller fills it with a row for each target.
  SparseRows& batch() { return pass_.inputs[0]; }
  // Takes one step. Gives the mean size of the errors before it.
  float fit(std::span<const float> targets, float rate);
  // Moves another network of this shape that share of the way to this one.
  void pull(Network& follower, float share) const;

 private:
  float find_gradient(std::span<const float> targets);

  Network network_;
  Network::Pass pass_;
  // The loss's slope by each unit of the layer in hand, and of the one before it.
  AlignedFloats slopes_;
  AlignedFloats earlier_slopes_;
  SparseRows sparse_slopes_;
  AlignedFloats transposed_;
  // These lie as the parameters do.
  AlignedFloats gradient_;
  AlignedFloats momentum_;
  AlignedFloats mean_square_;
  // What is left of the zeros from which the mean squares started.
  float start_share_ = 1;
};

}  // namespace townsfolk::learning
