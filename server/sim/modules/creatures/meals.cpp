#include "server/sim/modules/creatures/meals.h"

#include <algorithm>
#include <utility>

namespace townsfolk::sim::fauna {
namespace {

// Where food is at its thickest, a meal takes this share of the time in which it is digested.
constexpr double kQuickestMeal = 0.15;

double left_to_eat_kg(Creature& creature, const Vitals& vitals, double now_s) {
  if (!creature.in_meal) {
    creature.in_meal = true;
    creature.meal_start_s = now_s;
    creature.meal_intake_kg = 0;
  }
  return life::meal_left(now_s - creature.meal_start_s, creature.meal_intake_kg,
                         vitals.digestion_kg_s, vitals.meal_kg);
}

// It keeps what it needs to grow, and burns the rest.
void ingest(Wildlife& wildlife, Creature& creature, const Vitals& vitals, double kg, bool fills) {
  const double kept_kg = std::clamp(vitals.weight_kg - creature.mass_kg, 0.0, kg);
  creature.mass_kg += kept_kg;
  wildlife.ledger.burnt += kg - kept_kg;
  creature.intake_kg += kg;
  creature.meal_intake_kg += kg;
  if (!fills) return;
  creature.in_meal = false;
  creature.full_s = wildlife.now_s();
  creature.intake_kg = 0;
}

bool is_guarded(const Wildlife& wildlife, Slot slot) {
  const Acquaintance mother = wildlife.creatures[slot].mother;
  return wildlife.is_living(mother) &&
         wildlife.creatures[mother.slot].behaviour == life::Behaviour::kGuard &&
         wildlife.vitals(slot).young &&
         wildlife.perceives(wildlife.bodies.of(mother.slot), wildlife.position(slot));
}

}  // namespace

bool is_beside(const Wildlife& wildlife, Slot slot, Slot other) {
  // Either may have moved since the one found that it had arrived.
  const Body& body = wildlife.bodies.of(slot);
  return nav::distance_between(wildlife.position(slot), wildlife.position(other)) <=
         2 * std::max(wildlife.kind_of(slot).length_m, 0.3F) +
             2 * kBeatS * glm::length(body.velocity_m_s);
}

void graze(Wildlife& wildlife, Slot slot) {
  Creature& creature = wildlife.creatures[slot];
  const Vitals vitals = wildlife.vitals(slot);
  const world::HabitatId habitat = wildlife.bodies.of(slot).habitat;
  const int tile = Pastures::tile_of(wildlife.habitat_of(slot), wildlife.position(slot));
  const double bite_kg = vitals.digestion_kg_s / kQuickestMeal * kThinkTicks *
                         wildlife.town.game_s_per_tick *
                         life::grazing_yield(wildlife.pastures.fullness(habitat, tile));
  const double left_kg = left_to_eat_kg(creature, vitals, wildlife.now_s());
  const double kg = wildlife.pastures.graze(habitat, tile, std::min(bite_kg, left_kg));
  ingest(wildlife, creature, vitals, kg, kg >= left_kg);
  if (kg >= left_kg && creature.task == Task::kGrazing) {
    wildlife.end_task(slot, behaviour::Status::kSuccess);
  }
}

bool strike(Wildlife& wildlife, Slot slot) {
  Creature& hunter = wildlife.creatures[slot];
  const Acquaintance target = std::exchange(hunter.other, {});
  if (!wildlife.is_living(target) || wildlife.bodies.of(target.slot).held ||
      !is_beside(wildlife, slot, target.slot) ||
      wildlife.is_in_cover(wildlife.bodies.of(target.slot).habitat,
                           wildlife.position(target.slot)) ||
      is_guarded(wildlife, target.slot) ||
      wildlife.draw(slot, purpose("strike")).unit() >=
          wildlife.kind_of(slot).feeding.catch_chance) {
    return false;
  }
  Creature& prey = wildlife.creatures[target.slot];
  const Vitals vitals = wildlife.vitals(slot);
  const double left_kg = left_to_eat_kg(hunter, vitals, wildlife.now_s());
  const double kg = std::min(prey.mass_kg, left_kg);
  prey.mass_kg -= kg;
  ingest(wildlife, hunter, vitals, kg, kg >= left_kg);
  if (wildlife.town.recording) {
    wildlife.note(target.slot, "died",
                  {{"cause", std::string("eaten")}, {"by", static_cast<double>(hunter.id)}});
  }
  wildlife.remove(target.slot, Fate::kEaten);
  return true;
}

}  // namespace townsfolk::sim::fauna
