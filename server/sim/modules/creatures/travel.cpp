#include "server/sim/modules/creatures/travel.h"

namespace townsfolk::sim::fauna {
namespace {

// A newcomer gives a habitat the time of so many meals before it thinks of leaving.
constexpr double kSettlingMeals = 2;

void arrive(Wildlife& wildlife, Slot slot, world::HabitatId to) {
  Creature& creature = wildlife.creatures[slot];
  ++wildlife.stocks[creature.species].migrations.at(static_cast<int>(creature.motive));
  creature.came_from = wildlife.bodies.of(slot).habitat;
  wildlife.enter_habitat(slot, to);
  creature.settled_s =
      wildlife.now_s() + kSettlingMeals * wildlife.kind_of(slot).feeding.digestion_s;
  creature.food_seen = (1 + wildlife.habitat_of(slot).food.warning_share) / 2;
  creature.danger_seen = 0;
  creature.choice = life::HabitatChoice::kBalance;
  // One that is bound further takes the next link at once.
  const Goal* goal = wildlife.goals.of(creature);
  if (goal != nullptr && goal->habitat != to) {
    const std::optional<world::Trip>& trip = wildlife.kind_of(slot).trips[to][goal->habitat];
    if (trip) creature.link = trip->link;
    creature.motive = Motive::kGoal;
  }
  wildlife.end_task(slot, behaviour::Status::kSuccess);
}

}  // namespace

void pass_point(Wildlife& wildlife, Slot slot) {
  Creature& creature = wildlife.creatures[slot];
  Body& body = wildlife.bodies.of(slot);
  const world::Habitat& from = wildlife.habitat_of(slot);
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
  if (wildlife.town.recording) {
    wildlife.note(slot, "migrated",
                  {{"to", emigrates ? "outside" : wildlife.rules.habitats[link.to].name},
                   {"reason", std::string(kMotiveNames.at(static_cast<int>(creature.motive)))}});
  }
  if (emigrates) {
    wildlife.remove(slot, Fate::kEmigrated);
  } else {
    arrive(wildlife, slot, link.to);
  }
}

}  // namespace townsfolk::sim::fauna
