#include "cognition/variation/cloud.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace townsfolk::variation {
namespace {

// The limit on redraws. Only bounds that exclude nearly the whole distribution reach it.
constexpr int kDrawsMax = 64;

struct NormalPair {
  float first;
  float second;
};

// The Box-Muller transform.
NormalPair draw_normal_pair(Random& random) {
  const float radius = std::sqrt(-2 * std::log(1 - random.unit()));
  const float angle = 2 * std::numbers::pi_v<float> * random.unit();
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

}  // namespace

float draw_normal(Random& random) { return draw_normal_pair(random).first; }

Drop Cloud::draw_unbounded(Random& random) const {
  const auto [for_spread, for_value] = draw_normal_pair(random);
  const float own_spread = spread + blur * for_spread;
  if (own_spread == 0) return {expected, 1};
  return {expected + own_spread * for_value, std::exp(-for_value * for_value / 2)};
}

Drop Cloud::draw(Random& random) const {
  for (int draws = 0; draws < kDrawsMax; ++draws) {
    const Drop drop = draw_unbounded(random);
    if (drop.value >= least && drop.value <= most) return drop;
  }
  return {std::clamp(expected, least, most), 1};
}

}  // namespace townsfolk::variation
