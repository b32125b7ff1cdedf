#include "server/sim/modules/creatures/feeding.h"

#include <algorithm>
#include <utility>

namespace townsfolk::sim::creatures {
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

// The creature keeps what it needs to grow, and burns the rest. `fills` ends its meal.
void ingest(Ecosystem& ecosystem, Creature& creature, const Vitals& vitals, double kg, bool fills) {
  const double kept_kg = std::clamp(vitals.weight_kg - creature.mass_kg, 0.0, kg);
  creature.mass_kg += kept_kg;
  ecosystem.balance.burnt += kg - kept_kg;
  creature.intake_kg += kg;
  creature.meal_intake_kg += kg;
  if (!fills) return;
  creature.in_meal = false;
  creature.full_s = ecosystem.now_s();
  creature.intake_kg = 0;
}

bool is_guarded(const Ecosystem& ecosystem, Slot slot) {
  const CreatureRef mother = ecosystem.creatures[slot].mother;
  return ecosystem.is_living(mother) &&
         ecosystem.creatures[mother.slot].behaviour == life::Behaviour::kGuard &&
         ecosystem.vitals(slot).young &&
         ecosystem.perceives(ecosystem.bodies.of(mother.slot), ecosystem.position(slot));
}

}  // namespace

bool is_beside(const Ecosystem& ecosystem, Slot slot, Slot other) {
  // Both may have moved since the first creature arrived.
  const Body& body = ecosystem.bodies.of(slot);
  return nav::distance_between(ecosystem.position(slot), ecosystem.position(other)) <=
         2 * std::max(ecosystem.species_of(slot).length_m, 0.3F) +
             2 * kBeatS * glm::length(body.velocity_m_s);
}

void graze(Ecosystem& ecosystem, Slot slot) {
  Creature& creature = ecosystem.creatures[slot];
  const Vitals vitals = ecosystem.vitals(slot);
  const world::HabitatId habitat = ecosystem.bodies.of(slot).habitat;
  const int tile = FoodTiles::tile_of(ecosystem.habitat_of(slot), ecosystem.position(slot));
  const double bite_kg = vitals.digestion_kg_s / kQuickestMeal * kThinkTicks *
                         ecosystem.town.game_s_per_tick *
                         life::grazing_yield(ecosystem.food.fullness(habitat, tile));
  const double left_kg = left_to_eat_kg(creature, vitals, ecosystem.now_s());
  const double kg = ecosystem.food.graze(habitat, tile, std::min(bite_kg, left_kg));
  ingest(ecosystem, creature, vitals, kg, kg >= left_kg);
  if (kg >= left_kg && creature.task == Task::kGrazing) {
    ecosystem.end_task(slot, behaviour::Status::kSuccess);
  }
}

bool strike(Ecosystem& ecosystem, Slot slot) {
  Creature& hunter = ecosystem.creatures[slot];
  const CreatureRef target = std::exchange(hunter.other, {});
  if (!ecosystem.is_living(target) || ecosystem.bodies.of(target.slot).held ||
      !is_beside(ecosystem, slot, target.slot) ||
      ecosystem.is_in_cover(ecosystem.bodies.of(target.slot).habitat,
                            ecosystem.position(target.slot)) ||
      is_guarded(ecosystem, target.slot) ||
      ecosystem.draw(slot, purpose("strike")).unit() >=
          ecosystem.species_of(slot).feeding.catch_chance) {
    return false;
  }
  Creature& prey = ecosystem.creatures[target.slot];
  const Vitals vitals = ecosystem.vitals(slot);
  const double left_kg = left_to_eat_kg(hunter, vitals, ecosystem.now_s());
  const double kg = std::min(prey.mass_kg, left_kg);
  prey.mass_kg -= kg;
  ingest(ecosystem, hunter, vitals, kg, kg >= left_kg);
  if (ecosystem.town.recording) {
    ecosystem.town.note(target.slot, "died",
                        {{"cause", std::string("eaten")}, {"by", static_cast<double>(hunter.id)}});
  }
  ecosystem.remove(target.slot, LossCause::kEaten);
  return true;
}

}  // namespace townsfolk::sim::creatures
