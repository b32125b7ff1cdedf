#include "server/sim/modules/creatures/creature.h"

#include <algorithm>
#include <cmath>

#include "server/sim/modules/creatures/soundness.h"

namespace townsfolk::sim::fauna {

void Nest::serialize(StateStream& stream) {
  stream.fields(position, radius_m, habitat, site);
  stream.require(is_sound_point(position) && is_sound_amount(radius_m), "a nest");
}

void Brood::serialize(StateStream& stream) {
  stream.fields(parents.lifespan_s, parents.length_m, generation, size, due_s);
  stream.require(is_sound_amount(parents.lifespan_s) && is_sound_amount(parents.length_m) &&
                     size >= 0 && size <= world::kBroodMax + 1 && is_sound_time(due_s),
                 "a brood");
}

void Turn::serialize(StateStream& stream) {
  stream.fields(second, behaviour, appetite, libido, fear);
  stream.require(behaviour <= life::Behaviour::kFlee, "a creature's past behaviour");
}

void Creature::serialize(StateStream& stream) {
  stream.fields(species, behaviour, choice, task, task_status, has_tree, in_meal, carries, link,
                motive, came_from, leg, traits.lifespan_s, traits.length_m, drives.development,
                drives.appetite, drives.libido, drives.fear, condition, food_seen, danger_seen,
                fright, fright_tick, think_tick, tree_tick, give_up_tick, born_s, full_s, intake_kg,
                mated_s, settled_s, guards_until_s, doing.activity_start, mass_kg, meal_start_s,
                meal_intake_kg, other, prey, prey_seen, away, generation, mother, brood, nest,
                guarded_s, goal_met_ms, turn_count, turns);
  if (!stream.reading()) return;
  stream.require(behaviour <= life::Behaviour::kFlee &&
                     choice <= life::HabitatChoice::kThreatened && task <= Task::kAsked &&
                     task_status <= behaviour::Status::kRunning && motive <= Motive::kGoal,
                 "a creature's behaviour");
  const std::array shares = {drives.development, drives.appetite, drives.libido, drives.fear,
                             condition,          food_seen,       danger_seen,   fright};
  stream.require(std::ranges::all_of(shares, is_sound_share) && is_sound(away, 2) &&
                     prey_seen <= kPlentyOfPrey,
                 "a creature's drives");
  const std::array times_s = {born_s, full_s, mated_s, settled_s, guards_until_s, meal_start_s};
  stream.require(std::ranges::all_of(times_s, is_sound_time) && is_sound_amount(guarded_s),
                 "a creature's times");
  stream.require(
      std::ranges::all_of(std::array{intake_kg, mass_kg, meal_intake_kg}, is_sound_amount),
      "a creature's mass");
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
