#include "cognition/emotion/personality.h"

#include <cmath>

#include "cognition/variation/cloud.h"

namespace townsfolk::emotion {

Personality Personality::varied(float spread, Random& random) const {
  Personality own;
  for (std::size_t trait = 0; trait < traits.size(); ++trait) {
    own.traits[trait] = variation::Cloud{traits[trait], spread, 0, 0, 1}.draw(random).value;
  }
  return own;
}

float Personality::factor(const TraitWeights& weights) const {
  float doublings = 0;
  for (std::size_t trait = 0; trait < traits.size(); ++trait) {
    doublings += weights[trait] * (traits[trait] - kAverageTrait);
  }
  return std::exp2(doublings);
}

}  // namespace townsfolk::emotion
