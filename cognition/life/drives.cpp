#include "cognition/life/drives.h"

#include <cmath>

namespace townsfolk::life {
namespace {

// Gives 1 - exp(-x), or 0 for a negative x.
float saturate(double x) {
  return x <= 0 ? 0 : 1 - std::exp(-static_cast<float>(std::min(x, 30.0)));
}

}  // namespace

float development(double age, double lifespan, const Growth& growth) {
  return saturate(growth.rate * (std::min(age, lifespan - age) / lifespan - growth.delay));
}

float meal_size(float weight, float share, float exponent) {
  return share * (exponent == 1 ? weight : std::pow(weight, exponent));
}

float appetite(double since_full, double intake, double digestion_rate, double meal) {
  return saturate((digestion_rate * since_full - intake) / meal);
}

double meal_left(double since_start, double intake, double digestion_rate, double meal) {
  return std::max(0.0, meal + digestion_rate * since_start - intake);
}

float libido(double since_mating, double rate, float appetite_now) {
  return saturate(rate * since_mating * (1 - appetite_now));
}

float brood_size(float length, float fecundity, float exponent) {
  return fecundity * std::pow(length, exponent);
}

float brood_exponent(float length, float fed) {
  constexpr float kStarvedShift = 1.5F;
  return 1 + (length < 1 ? kStarvedShift : -kStarvedShift) * (1 - fed);
}

float grazing_yield(float fullness) {
  constexpr float kHalfSquared = 0.4F * 0.4F;
  const float squared = std::min(fullness * fullness, 1.0F);
  return squared * (1 + kHalfSquared) / (squared + kHalfSquared);
}

float inherit(float parents_mean, float species_mean, float variation, Random& random) {
  constexpr float kHeritability = 0.7F;
  // The sum of three draws has a deviation of 1, and is close enough to a normal distribution.
  float deviations = 0;
  for (int draw = 0; draw < 3; ++draw) deviations += random.between(-1, 1);
  const float trait = species_mean + kHeritability * (parents_mean - species_mean) +
                      deviations * variation * species_mean;
  return std::clamp(trait, 0.5F * species_mean, 1.5F * species_mean);
}

}  // namespace townsfolk::life
