#include "cognition/learning/network.h"

namespace townsfolk::learning {

Network::Network(std::size_t input_count) : inputs(input_count) {
  parameters.resize(biases_at(kLayers) + 1);
}

std::size_t Network::weights_at(std::size_t layer) const {
  return layer == 0 ? 0 : biases_at(layer - 1) + kWidths[layer - 1];
}

std::size_t Network::biases_at(std::size_t layer) const {
  return weights_at(layer) + inputs_of(layer) * width_of(layer);
}

void Network::run(Pass& pass, const float* first_weights) const {
  const std::size_t rows = pass.inputs[0].rows();
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    const std::size_t width = kWidths[layer];
    AlignedFloats& activations = pass.activations[layer];
    if (activations.size() < rows * width) activations.resize(rows * width);
    multiply_rows(pass.inputs[layer], layer == 0 ? first_weights : &parameters[weights_at(layer)],
                  &parameters[biases_at(layer)], width, activations.data());
    if (layer + 1 < kLayers) {
      gather_terms(std::span(activations).first(rows * width), width, pass.inputs[layer + 1]);
    }
  }

  // Eight running sums, which the compiler may put in vectors without changing the result.
  constexpr std::size_t kSums = 8;
  const float* weights = &parameters[weights_at(kLayers)];
  pass.outputs.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const float* units = &pass.activations.back()[row * kWidths.back()];
    std::array<float, kSums> sums{};
    for (std::size_t first = 0; first < kWidths.back(); first += kSums) {
      for (std::size_t i = 0; i < kSums; ++i) sums[i] += units[first + i] * weights[first + i];
    }
    float output = parameters.back();
    for (const float sum : sums) output += sum;
    pass.outputs[row] = output;
  }
}

}  // namespace townsfolk::learning
