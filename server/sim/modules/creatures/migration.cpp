#include "server/sim/modules/creatures/migration.h"

namespace townsfolk::sim::creatures {
namespace {

// A newcomer stays in a habitat for at least the time of this many meals.
constexpr double kSettlingMeals = 2;

void arrive(Ecosystem& ecosystem, Slot slot, world::HabitatId to) {
  Creature& creature = ecosystem.creatures[slot];
  ++ecosystem.populations[creature.species].migrations.at(
      static_cast<int>(creature.migration_reason));
  creature.came_from = ecosystem.bodies.of(slot).habitat;
  ecosystem.enter_habitat(slot, to);
  creature.settled_s =
      ecosystem.now_s() + kSettlingMeals * ecosystem.species_of(slot).feeding.digestion_s;
  creature.food_seen = (1 + ecosystem.habitat_of(slot).food.warning_share) / 2;
  creature.danger_seen = 0;
  creature.choice = life::HabitatChoice::kBalance;
  // A creature whose goal is further on takes the next link at once.
  const CreatureGoal* goal = ecosystem.goals.of(creature);
  if (goal != nullptr && goal->habitat != to) {
    const std::optional<world::Trip>& trip = ecosystem.species_of(slot).trips[to][goal->habitat];
    if (trip) creature.link = trip->link;
    creature.migration_reason = MigrationReason::kGoal;
  }
  ecosystem.end_task(slot, behaviour::Status::kSuccess);
}

}  // namespace

void pass_point(Ecosystem& ecosystem, Slot slot) {
  Creature& creature = ecosystem.creatures[slot];
  Body& body = ecosystem.bodies.of(slot);
  const world::Habitat& from = ecosystem.habitat_of(slot);
  const world::HabitatLink& link = from.links[creature.link];
  if (++creature.leg < link.path.size()) {
    body.aim = Aim::kLink;
    body.point = link.path[creature.leg];
    // The last point is a metre inside the habitat, or as far as there is room.
    const bool last = creature.leg + 1 == link.path.size();
    body.reach_m = from.medium == world::Medium::kGround ? 0.02F : 1.5F;
    if (last && link.to != world::kOutside) body.reach_m = std::min(body.reach_m, 0.9F);
    return;
  }
  const bool emigrates = link.to == world::kOutside;
  if (ecosystem.town.recording) {
    ecosystem.town.note(
        slot, "migrated",
        {{"to", emigrates ? "outside" : ecosystem.rules.habitats[link.to].name},
         {"reason",
          std::string(kMigrationReasonNames.at(static_cast<int>(creature.migration_reason)))}});
  }
  if (emigrates) {
    ecosystem.remove(slot, LossCause::kEmigrated);
  } else {
    arrive(ecosystem, slot, link.to);
  }
}

}  // namespace townsfolk::sim::creatures
