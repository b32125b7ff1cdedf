#include "server/sim/modules/creatures/threats.h"

#include <algorithm>
#include <utility>

namespace townsfolk::sim::creatures {
namespace {

// Half of the shortest reach of any species. So a look covers little more than its own square.
float prey_cell_m(const world::LifeRules& rules) {
  float reach_m = nav::kLevelExtentMaxM;
  for (const world::Species& kind : rules.species) reach_m = std::min(reach_m, kind.reach_m);
  return std::max(reach_m / 2, 1.0F);
}

}  // namespace

Threats::Threats(Ecosystem& ecosystem)
    : ecosystem_(ecosystem),
      prey_(ecosystem.spatial.add_unsaved_layer(prey_cell_m(ecosystem.rules))),
      alarms_(ecosystem.town.entities.first_creature_slot()) {
  const std::vector<world::Species>& species = ecosystem_.rules.species;
  for (const world::Species& kind : species) {
    hunted_ |= kind.feeding.prey;
    float range_m = kind.reach_m;
    for (std::size_t prey = 0; prey < species.size(); ++prey) {
      if (kind.feeding.prey[prey]) range_m = std::max(range_m, species[prey].reach_m);
    }
    hunting_range_m_.push_back(range_m);
    if (kind.fearing.of_players) player_range_m_ = std::max(player_range_m_, kind.reach_m);
  }
}

void Threats::list_players() {
  players_.clear();
  if (player_range_m_ == 0) return;
  for (const Spot& player : ecosystem_.spatial.current(SpatialIndex::Group::kPlayers).items()) {
    const auto is_near = [&](const world::Habitat& habitat) {
      return habitat.volume.contains(player.position, player_range_m_);
    };
    if (std::ranges::any_of(ecosystem_.rules.habitats, is_near))
      players_.push_back(player.position);
  }
}

void Threats::list_prey() {
  for (const Body& body : ecosystem_.bodies.all()) {
    const bool fears_players = ecosystem_.rules.species[body.species].fearing.of_players;
    if (hunted_[body.species] || (fears_players && !players_.empty())) {
      prey_.add({body.position_at(ecosystem_.town.tick), body.slot, body.id});
    }
  }
  prey_.rebuild();
}

void Threats::frighten(const Body& prey, glm::vec3 threat) {
  if (!ecosystem_.perceives(prey, threat)) return;
  const glm::vec3 away = prey.position_at(ecosystem_.town.tick) - threat;
  const float distance_m = std::max(glm::length(away), 0.01F);
  const float fear =
      life::fear_of(distance_m, ecosystem_.rules.species[prey.species].fearing.panic_m);
  Alarm& alarm = alarms_[prey.slot];
  if (alarm.fear == 0) alarmed_.push_back(prey.slot);
  alarm.fear = life::add_fears(alarm.fear, fear);
  alarm.away += away * (fear / distance_m);
}

void Threats::hunt(const Body& hunter) {
  Creature& creature = ecosystem_.creatures[hunter.slot];
  const world::Species& kind = ecosystem_.rules.species[hunter.species];
  const glm::vec3 position = hunter.position_at(ecosystem_.town.tick);
  creature.prey = {};
  creature.prey_seen = 0;
  float nearest_m = 2 * kind.reach_m;
  prey_.for_each_within(position, hunting_range_m_[hunter.species], [&](const Spot& spot) {
    const Body& prey = ecosystem_.bodies.of(spot.slot);
    if (!kind.feeding.prey[prey.species]) return;
    frighten(prey, position);
    const float distance_m = nav::distance_between(position, spot.position);
    if (distance_m >= nearest_m && creature.prey_seen >= kPlentyOfPrey) return;
    if (prey.habitat != hunter.habitat || prey.aim == Aim::kLink || prey.held ||
        ecosystem_.is_in_cover(prey.habitat, spot.position) ||
        !ecosystem_.perceives(hunter, spot.position)) {
      return;
    }
    creature.prey_seen = std::min(creature.prey_seen + 1, kPlentyOfPrey);
    if (distance_m >= nearest_m) return;
    nearest_m = distance_m;
    creature.prey = {spot.slot, spot.id};
  });
}

void Threats::raise_alarms() {
  const proto::Tick now = ecosystem_.town.tick;
  for (const Slot slot : alarmed_) {
    const Alarm alarm = std::exchange(alarms_[slot], {});
    Creature& creature = ecosystem_.creatures[slot];
    creature.fright = std::max(alarm.fear, fear_at(creature, ecosystem_.species_of(slot), now));
    creature.fright_tick = now;
    creature.away = alarm.away / std::max(glm::length(alarm.away), 1e-6F);
    Body& body = ecosystem_.bodies.of(slot);
    if (body.aim == Aim::kEvade) body.point = refuge_for(ecosystem_, slot);
    if (alarm.fear >= life::kFleeFear && creature.behaviour != life::Behaviour::kFlee) {
      ecosystem_.alarms.set(slot, now);
    }
  }
  alarmed_.clear();
}

void Threats::step() {
  list_players();
  if (hunted_.none() && players_.empty()) return;
  alarms_.resize(ecosystem_.creatures.size());
  list_prey();
  for (const glm::vec3 player : players_) {
    prey_.for_each_within(player, player_range_m_, [&](const Spot& spot) {
      const Body& prey = ecosystem_.bodies.of(spot.slot);
      if (ecosystem_.rules.species[prey.species].fearing.of_players) frighten(prey, player);
    });
  }
  for (const Body& body : ecosystem_.bodies.all()) {
    if (ecosystem_.rules.species[body.species].hunts()) hunt(body);
  }
  raise_alarms();
}

glm::vec3 refuge_for(const Ecosystem& ecosystem, Slot slot) {
  const float reach_m = ecosystem.species_of(slot).reach_m;
  const glm::vec3 position = ecosystem.position(slot);
  const glm::vec3 away = ecosystem.creatures[slot].away;
  const world::Habitat& habitat = ecosystem.habitat_of(slot);
  for (const world::Site& site : habitat.sites) {
    if (site.kind != world::SiteKind::kPlants) continue;
    const float distance_m = nav::distance_between(site.position, position);
    // It hides on the far side of the plants, and does not run past the threat to reach them.
    const bool safe = distance_m <= site.radius_m || glm::dot(site.position - position, away) > 0;
    if (safe && distance_m <= reach_m + site.radius_m) {
      return habitat.volume.clamp(site.position + away * (0.6F * site.radius_m));
    }
  }
  const bool flies = habitat.medium == world::Medium::kAir;
  return habitat.volume.clamp(position + (away + glm::vec3(0, flies ? 0.7F : 0, 0)) * reach_m);
}

}  // namespace townsfolk::sim::creatures
