#pragma once

#include <algorithm>

#include "base/random.h"

// The formulas of a creature's life. Times may be in any one unit. docs/creatures.md sets them out.
namespace townsfolk::life {

struct Growth {
  // k in the formula of development.
  float rate = 8.47F;
  // k0 in the formula of development.
  float delay = 0.015F;
  // The least development of an adult.
  float maturity = 0.7F;
};

// Development rises through youth, and falls again in old age.
float development(double age, double lifespan, const Growth& growth = {});

// `weight` is the creature's, and `share` and `exponent` are c and b.
float meal_size(float weight, float share, float exponent);
// `intake` is what the creature has eaten since it was last full.
float appetite(double since_full, double intake, double digestion_rate, double meal);
// What the creature has yet to eat of a meal that began `since_start` ago. The meal ends at 0.
double meal_left(double since_start, double intake, double digestion_rate, double meal);
float libido(double since_mating, double rate, float appetite_now);

// One perceived predator's share of fear. `panic_distance` is D0.
inline float fear_of(float distance, float panic_distance) {
  return distance <= panic_distance ? 1 : panic_distance / distance;
}
inline float add_fears(float one, float other) { return std::min(one + other, 1.0F); }

struct Drives {
  float development = 0;
  float appetite = 0;
  float libido = 0;
  float fear = 0;
};

struct MatingRule {
  float libido_min = 0.5F;
  float appetite_below = 0.5F;
  float fear_below = 0.2F;
};

inline bool may_mate(const Drives& drives, const Growth& growth, const MatingRule& rule) {
  return drives.development >= growth.maturity && drives.libido >= rule.libido_min &&
         drives.appetite < rule.appetite_below && drives.fear < rule.fear_below;
}

// `fecundity` and `exponent` are e and f.
float brood_size(float length, float fecundity, float exponent);
// Gives 1 where `fed` is 1. For a hungrier mother it moves in the direction that shrinks her brood.
float brood_exponent(float length, float fed);

// The share of its fastest intake that a grazer gets from a tile of this fullness. The share is
// very small on a nearly bare tile, so the last of the food is not eaten.
float grazing_yield(float fullness);

// A child's trait: its parents' mean, drawn back towards the species' own, with a deviation of
// `variation` times that. The result is from 0.5 to 1.5 times the species' value.
float inherit(float parents_mean, float species_mean, float variation, Random& random);

}  // namespace townsfolk::life
