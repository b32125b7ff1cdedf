#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "base/aligned_allocator.h"
#include "cognition/learning/products.h"

namespace townsfolk::learning {

// The alignment keeps each SIMD vector of the matrix products within one cache line.
using AlignedFloats = base::AlignedVector<float>;

// Sparse inputs, hidden layers of rectified units, and one linear output.
struct Network {
  static constexpr std::array<std::size_t, 2> kWidths = {128, 64};
  static constexpr std::size_t kLayers = kWidths.size();

  // Each layer's values for one batch of inputs.
  struct Pass {
    // The caller fills the first layer's inputs. Each later layer's are the activations of the
    // layer before.
    std::array<SparseRows, kLayers> inputs;
    std::array<AlignedFloats, kLayers> activations;
    std::vector<float> outputs;
  };

  // Makes a network whose parameters are all 0.
  explicit Network(std::size_t input_count = 0);

  std::size_t inputs_of(std::size_t layer) const {
    return layer == 0 ? inputs : kWidths[layer - 1];
  }
  static std::size_t width_of(std::size_t layer) { return layer == kLayers ? 1 : kWidths[layer]; }
  // Returns the index of a layer's weights in `parameters`. A layer has a row of weights for each
  // input, and then a row of biases. The output is layer kLayers, with rows of length 1.
  std::size_t weights_at(std::size_t layer) const;
  std::size_t biases_at(std::size_t layer) const;

  void run(Pass& pass) const { run(pass, parameters.data()); }
  // Runs the network with `first_weights` in place of the first layer's weights.
  void run(Pass& pass, const float* first_weights) const;

  std::size_t inputs;
  AlignedFloats parameters;
};

}  // namespace townsfolk::learning
