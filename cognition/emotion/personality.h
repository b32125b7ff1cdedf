#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/random.h"

namespace townsfolk::emotion {

enum Trait : std::uint8_t {
  kOpenness,
  kConscientiousness,
  kExtraversion,
  kAgreeableness,
  kNeuroticism
};
inline constexpr std::array<std::string_view, 5> kTraitNames = {
    "openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"};
inline constexpr float kAverageTrait = 0.5F;

// How much each trait counts for something, and whether for or against it.
using TraitWeights = std::array<float, kTraitNames.size()>;

struct Personality {
  std::array<float, kTraitNames.size()> traits{kAverageTrait, kAverageTrait, kAverageTrait,
                                               kAverageTrait, kAverageTrait};

  // Draws each trait from a normal distribution about this one's, with that deviation, within [0,
  // 1].
  Personality varied(float spread, Random& random) const;
  // Gives 1 for the average person. A weight of 1 doubles the factor from the lowest trait to the
  // highest.
  float factor(const TraitWeights& weights) const;
};

}  // namespace townsfolk::emotion
