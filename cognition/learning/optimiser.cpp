#include "cognition/learning/optimiser.h"

// Eigen's fast square root gives different results on different makes of processor.
#define EIGEN_FAST_MATH 0  // NOLINT(cppcoreguidelines-macro-usage)
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

namespace townsfolk::learning {
namespace {

using Table = Eigen::Map<Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
using Line = Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>>;

// The Huber threshold: larger errors give no larger gradient.
constexpr float kHuberError = 0.1F;
constexpr float kMomentumKept = 0.9F;
constexpr float kMeanSquareKept = 0.995F;
// Keeps the moments of an unused weight from sinking to denormal numbers, which are slow.
constexpr float kMomentFloor = 1e-18F;

Table table_of(float* first, std::size_t rows, std::size_t columns) {
  return {first, static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns)};
}

Table resized_table(AlignedFloats& floats, std::size_t rows, std::size_t columns) {
  floats.resize(rows * columns);
  return table_of(floats.data(), rows, columns);
}

Line line_of(float* first, std::size_t count) { return {first, static_cast<Eigen::Index>(count)}; }
Line line_of(AlignedFloats& floats) { return line_of(floats.data(), floats.size()); }

}  // namespace

Optimiser::Optimiser(std::size_t inputs, Random random)
    : network_(inputs),
      gradient_(network_.parameters.size()),
      momentum_(gradient_.size()),
      mean_square_(gradient_.size()) {
  constexpr float kInputSpread = 0.05F;
  for (std::size_t layer = 0; layer <= Network::kLayers; ++layer) {
    const float spread = layer == 0 ? kInputSpread : std::sqrt(3.0F / network_.inputs_of(layer));
    for (std::size_t at = network_.weights_at(layer); at < network_.biases_at(layer); ++at) {
      network_.parameters[at] = random.between(-spread, spread);
    }
  }
}

float Optimiser::find_gradient(std::span<const float> targets) {
  constexpr std::size_t kLast = Network::kLayers - 1;
  const std::size_t rows = targets.size();
  network_.run(pass_);
  line_of(gradient_).setZero();

  const Table units = table_of(pass_.activations[kLast].data(), rows, Network::kWidths[kLast]);
  const std::size_t output_at = network_.weights_at(Network::kLayers);
  const Line output_weights = line_of(&network_.parameters[output_at], units.cols());
  Line output_gradient = line_of(&gradient_[output_at], units.cols());
  Table last_slopes = resized_table(slopes_, rows, units.cols());
  float error_sum = 0;
  for (Eigen::Index row = 0; row < units.rows(); ++row) {
    const float error = pass_.outputs[row] - targets[row];
    const float slope = std::clamp(error, -kHuberError, kHuberError);
    error_sum += std::abs(error);
    gradient_.back() += slope;
    output_gradient += slope * units.row(row);
    last_slopes.row(row) = slope * output_weights;
  }

  for (std::size_t layer = Network::kLayers; layer-- > 0;) {
    const std::size_t width = Network::kWidths[layer];
    // An inactive unit passes no gradient back.
    const AlignedFloats& activations = pass_.activations[layer];
    std::transform(slopes_.begin(), slopes_.end(), activations.begin(), slopes_.begin(),
                   [](float slope, float unit) { return unit != 0 ? slope : 0; });
    const Table slopes = table_of(slopes_.data(), rows, width);
    Line bias_gradient = line_of(&gradient_[network_.biases_at(layer)], width);
    for (Eigen::Index row = 0; row < slopes.rows(); ++row) bias_gradient += slopes.row(row);
    add_outer_products(pass_.inputs[layer], slopes_.data(), width,
                       &gradient_[network_.weights_at(layer)]);
    if (layer == 0) break;

    const std::size_t earlier = network_.inputs_of(layer);
    resized_table(transposed_, width, earlier) =
        table_of(&network_.parameters[network_.weights_at(layer)], earlier, width).transpose();
    gather_terms(slopes_, width, sparse_slopes_);
    earlier_slopes_.resize(rows * earlier);
    multiply_rows(sparse_slopes_, transposed_.data(), nullptr, earlier, earlier_slopes_.data());
    std::swap(slopes_, earlier_slopes_);
  }
  return error_sum / static_cast<float>(rows);
}

float Optimiser::fit(std::span<const float> targets, float rate) {
  constexpr float kSlopeFloor = 1e-4F;
  const float error = find_gradient(targets);
  const Line gradient = line_of(gradient_);
  Line momentum = line_of(momentum_);
  Line mean_square = line_of(mean_square_);
  momentum = kMomentumKept * momentum + (1 - kMomentumKept) * gradient + kMomentFloor;
  mean_square =
      kMeanSquareKept * mean_square + (1 - kMeanSquareKept) * gradient.square() + kMomentFloor;
  start_share_ = std::max(start_share_ * kMeanSquareKept, kMomentFloor);
  line_of(network_.parameters) -=
      rate * std::sqrt(1 - start_share_) * momentum / (mean_square.sqrt() + kSlopeFloor);
  return error;
}

void Optimiser::blend_into(Network& follower, float share) const {
  Line followers = line_of(follower.parameters);
  const Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>> own(network_.parameters.data(),
                                                                     followers.size());
  followers += share * (own - followers);
}

}  // namespace townsfolk::learning
