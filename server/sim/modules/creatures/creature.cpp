#include "server/sim/modules/creatures/creature.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::sim::creatures {

void Creature::remember(const BehaviourChange& change) {
  std::shift_left(changes.begin(), changes.end(), 1);
  changes.back() = change;
  change_count = std::min<std::uint32_t>(change_count + 1, changes.size());
}

float fear_at(const Creature& creature, const world::Species& kind, proto::Tick tick) {
  constexpr float kForgottenHalfLives = 10;
  const float half_lives =
      static_cast<float>(tick - creature.fright_tick) * kTickS / kind.fearing.half_life_real_s;
  if (creature.fright == 0 || half_lives > kForgottenHalfLives) return 0;
  return creature.fright * std::exp2(-half_lives);
}

Vitals vitals_at(const Creature& creature, const world::Species& kind, double now_s,
                 proto::Tick tick) {
  Vitals vitals;
  life::Drives& drives = vitals.drives;
  const double age_s = now_s - creature.born_s;
  drives.development = life::development(age_s, creature.traits.lifespan_s, kind.growth);
  vitals.young =
      drives.development < kind.growth.maturity && 2 * age_s < creature.traits.lifespan_s;
  const float grown = vitals.young ? drives.development / kind.growth.maturity : 1;
  vitals.length_m = creature.traits.length_m * (kNewbornLength + (1 - kNewbornLength) * grown);
  const float scale = vitals.length_m / kind.length_m;
  vitals.weight_kg = kind.weight_kg * scale * scale * scale;

  const world::Feeding& feeding = kind.feeding;
  vitals.meal_kg = life::meal_size(vitals.weight_kg, feeding.meal_share, feeding.meal_exponent);
  vitals.digestion_kg_s = vitals.meal_kg / feeding.digestion_s;
  const double since_full_s = now_s - creature.full_s;
  vitals.meals_behind = since_full_s / feeding.digestion_s - creature.intake_kg / vitals.meal_kg;
  drives.appetite =
      life::appetite(since_full_s, creature.intake_kg, vitals.digestion_kg_s, vitals.meal_kg);
  drives.libido = life::libido(now_s - creature.mated_s, 1 / kind.libido_rise_s, drives.appetite);
  drives.fear = fear_at(creature, kind, tick);
  return vitals;
}

}  // namespace townsfolk::sim::creatures
