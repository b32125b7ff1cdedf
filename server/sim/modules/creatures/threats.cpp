#include "server/sim/modules/creatures/threats.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace townsfolk::sim::fauna {

Threats::Threats(Wildlife& wildlife)
    : life_(wildlife), lists_(aoi::Interest::create({plan_bounds(wildlife.town.mesh)}).value()) {
  const std::vector<world::Species>& species = life_.rules.species;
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

std::uint32_t Threats::watch(std::uint32_t observer, glm::vec3 position, float range_m) {
  if (observer == kNoObserver) {
    if (free_observers_.empty()) {
      free_observers_.push_back(views_.size());
      views_.emplace_back();
    }
    observer = free_observers_.back();
    free_observers_.pop_back();
  }
  const aoi::Bounds box = plan_bounds(life_.town.mesh);
  std::ignore = lists_.set_observer(observer, std::clamp(position.x, box.min_x, box.max_x),
                                    std::clamp(position.z, box.min_z, box.max_z), range_m);
  return observer;
}

void Threats::unwatch(std::uint32_t& observer) {
  if (observer == kNoObserver) return;
  lists_.remove_observer(observer);
  free_observers_.push_back(std::exchange(observer, kNoObserver));
  stale_views_ = true;
}

void Threats::list_players() {
  const auto is_near = [&](const proto::PlaceAvatar& avatar) {
    return !avatar.spectator && player_range_m_ > 0 &&
           std::ranges::any_of(life_.rules.habitats, [&](const world::Habitat& habitat) {
             return habitat.volume.contains(avatar.position, player_range_m_);
           });
  };
  const auto& avatars = life_.town.avatars;
  for (auto& [id, observer] : players_) {
    if (!avatars.contains(id) || !is_near(avatars.at(id))) unwatch(observer);
  }
  std::erase_if(players_, [](const auto& entry) { return entry.second == kNoObserver; });
  for (const auto& [id, avatar] : avatars) {
    if (!is_near(avatar)) continue;
    std::uint32_t& observer = players_.try_emplace(id, kNoObserver).first->second;
    observer = watch(observer, avatar.position, player_range_m_);
  }
}

void Threats::list_creatures() {
  for (const Body& body : life_.bodies.all()) {
    const world::Species& kind = life_.rules.species[body.species];
    const glm::vec3 position = body.position_at(life_.town.tick);
    if (hunted_[body.species] || (kind.fearing.of_players && !players_.empty())) {
      // Creatures keep to the map, so the lists refuse none.
      std::ignore = lists_.set_entity(body.slot, position.x, position.z);
    }
    if (!kind.hunts()) continue;
    std::uint32_t& observer = observer_of_[body.slot];
    observer = watch(observer, position, hunting_range_m_[body.species]);
  }
}

void Threats::follow_views() {
  for (const aoi::Event& event : lists_.step()) {
    std::vector<Slot>& view = views_[event.observer];
    const auto place = std::ranges::lower_bound(view, event.entity);
    if (event.change == aoi::Change::kEnter) {
      view.insert(place, event.entity);
    } else {
      view.erase(place);
    }
  }
  stale_views_ = false;
}

void Threats::frighten(const Body& prey, glm::vec3 threat) {
  if (!life_.perceives(prey, threat)) return;
  const glm::vec3 away = prey.position_at(life_.town.tick) - threat;
  const float distance_m = std::max(glm::length(away), 0.01F);
  const float fear = life::fear_of(distance_m, life_.rules.species[prey.species].fearing.panic_m);
  Alarm& alarm = alarms_[prey.slot];
  if (alarm.fear == 0) alarmed_.push_back(prey.slot);
  alarm.fear = life::add_fears(alarm.fear, fear);
  alarm.away += away * (fear / distance_m);
}

void Threats::hunt(const Body& hunter) {
  Creature& creature = life_.creatures[hunter.slot];
  const world::Species& kind = life_.rules.species[hunter.species];
  const glm::vec3 position = hunter.position_at(life_.town.tick);
  creature.prey = {};
  creature.prey_seen = 0;
  float nearest_m = 2 * kind.reach_m;
  for (const Slot slot : views_[observer_of_[hunter.slot]]) {
    const Body& prey = life_.bodies.of(slot);
    if (!kind.feeding.prey[prey.species]) continue;
    frighten(prey, position);
    const glm::vec3 there = prey.position_at(life_.town.tick);
    const float distance_m = nav::distance_between(position, there);
    if (distance_m >= nearest_m && creature.prey_seen >= kPlentyOfPrey) continue;
    if (prey.habitat != hunter.habitat || prey.aim == Aim::kLink || prey.held ||
        life_.is_in_cover(prey.habitat, there) || !life_.perceives(hunter, there)) {
      continue;
    }
    creature.prey_seen = std::min(creature.prey_seen + 1, kPlentyOfPrey);
    if (distance_m >= nearest_m) continue;
    nearest_m = distance_m;
    creature.prey = {slot, prey.id};
  }
}

void Threats::raise_alarms() {
  const proto::Tick now = life_.town.tick;
  for (const Slot slot : alarmed_) {
    const Alarm alarm = std::exchange(alarms_[slot], {});
    Creature& creature = life_.creatures[slot];
    creature.fright = std::max(alarm.fear, fear_at(creature, life_.kind_of(slot), now));
    creature.fright_tick = now;
    creature.away = alarm.away / std::max(glm::length(alarm.away), 1e-6F);
    Body& body = life_.bodies.of(slot);
    if (body.aim == Aim::kEvade) body.point = refuge_for(life_, slot);
    if (alarm.fear >= life::kFleeFear && creature.behaviour != life::Behaviour::kFlee) {
      life_.alarms.set(slot, now);
    }
  }
  alarmed_.clear();
}

void Threats::step() {
  observer_of_.resize(life_.creatures.size(), kNoObserver);
  alarms_.resize(life_.creatures.size());
  for (const Slot slot : life_.vacated) {
    lists_.remove_entity(slot);
    unwatch(observer_of_[slot]);
  }
  life_.vacated.clear();
  list_players();
  if (hunted_.none() && players_.empty() && !stale_views_) return;
  list_creatures();
  follow_views();

  for (const auto& [id, observer] : players_) {
    for (const Slot slot : views_[observer]) {
      if (!life_.kind_of(slot).fearing.of_players) continue;
      frighten(life_.bodies.of(slot), life_.town.avatars.at(id).position);
    }
  }
  for (const Body& body : life_.bodies.all()) {
    if (observer_of_[body.slot] != kNoObserver) hunt(body);
  }
  raise_alarms();
}

glm::vec3 refuge_for(const Wildlife& wildlife, Slot slot) {
  const float reach_m = wildlife.kind_of(slot).reach_m;
  const glm::vec3 position = wildlife.position(slot);
  const glm::vec3 away = wildlife.creatures[slot].away;
  const world::Habitat& habitat = wildlife.habitat_of(slot);
  for (const world::Site& site : habitat.sites) {
    if (site.kind != world::SiteKind::kPlants) continue;
    const float distance_m = nav::distance_between(site.position, position);
    // It keeps to the far side of the plants, and does not run past the threat to reach them.
    const bool safe = distance_m <= site.radius_m || glm::dot(site.position - position, away) > 0;
    if (safe && distance_m <= reach_m + site.radius_m) {
      return habitat.volume.clamp(site.position + away * (0.6F * site.radius_m));
    }
  }
  const bool flies = habitat.medium == world::Medium::kAir;
  return habitat.volume.clamp(position + (away + glm::vec3(0, flies ? 0.7F : 0, 0)) * reach_m);
}

}  // namespace townsfolk::sim::fauna
