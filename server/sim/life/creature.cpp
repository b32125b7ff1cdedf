#include "server/sim/life/creature.h"

#include <cmath>

namespace townsfolk::sim::fauna {

void carry_state(const Brood& brood, const Nest& nest, StateStream& out) {
  out.put(brood.parents.lifespan_s, brood.parents.length_m, brood.generation, brood.size,
          brood.due_s, nest.position.x, nest.position.y, nest.position.z, nest.radius_m,
          nest.habitat, nest.site);
}

void Creature::carry_state(StateStream& out) {
  out.put(id, species, behaviour, choice, task, task_status, has_tree, in_meal, carries, link,
          motive, came_from, leg, traits.lifespan_s, traits.length_m, drives.development,
          drives.appetite, drives.libido, drives.fear, condition, food_seen, danger_seen, fright,
          fright_tick, think_tick, tree_tick, give_up_tick, born_s, full_s, intake_kg, mated_s,
          settled_s, guards_until_s, doing.activity, doing.animation, doing.activity_start, mass_kg,
          meal_start_s, meal_intake_kg, prey_seen, away.x, away.y, away.z, generation, guarded_s,
          goal_met_ms);
  for (const Acquaintance& each : {other, prey, mother}) out.put(each.slot, each.id);
  fauna::carry_state(brood, nest, out);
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

}  // namespace townsfolk::sim::fauna
