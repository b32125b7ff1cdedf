#include "server/sim/modules/creatures/ecosystem.h"

#include <algorithm>

#include "base/check.h"
#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim::creatures {

Ecosystem::Ecosystem(Town& its_town, SpatialIndex& its_spatial, BehaviourTrees& its_trees)
    : town(its_town),
      spatial(its_spatial),
      trees(its_trees),
      rules(*town.world.life),
      creatures(town.entities.first_creature_slot()),
      bodies(rules, town.entities.first_creature_slot()),
      neighbours(rules, spatial),
      alarms(town.entities.slot_count()),
      food(rules, balance),
      goals(town.world),
      clutches_at(rules.habitats.size()) {
  for (const world::Species& kind : rules.species) {
    populations.emplace_back().by_habitat.resize(rules.habitats.size());
    for (const behaviour::Invocation& use : kind.templates) {
      tree_state_bytes = std::max(tree_state_bytes, town.world.program.state_bytes(use.tree));
    }
  }
}

std::optional<Slot> Ecosystem::find(proto::NpcId id) const {
  const std::optional<Slot> slot = town.entities.slot_of(id);
  return slot && town.entities.is_creature(*slot) ? slot : std::nullopt;
}

behaviour::Instance Ecosystem::tree_of(Slot slot) {
  return {template_of(slot).tree, tree_states.data() + state_offset(slot),
          trees.attributes_of(slot), creatures[slot].id};
}

void apply_goal(const CreatureGoal* goal, const Creature& creature, world::HabitatId habitat,
                schedule::Moment now, life::Drives& drives) {
  if (goal == nullptr || !goal->spawn || creature.goal_met_ms == goal->by.ms) return;
  // The creature has no libido until the time of the goal, and until it is in that habitat.
  drives.libido = goal->by <= now && goal->habitat == habitat ? 1 : 0;
}

Vitals Ecosystem::vitals(Slot slot) const {
  const Creature& creature = creatures[slot];
  Vitals found = vitals_at(creature, species_of(slot), now_s(), town.tick);
  apply_goal(goals.of(creature), creature, bodies.of(slot).habitat, town.now(), found.drives);
  return found;
}

bool Ecosystem::may_mate(Slot slot, const life::Drives& drives) const {
  const Creature& creature = creatures[slot];
  const world::Species& kind = species_of(slot);
  return life::may_mate(drives, kind.growth, kind.mating) && !creature.carries &&
         creature.guards_until_s <= now_s() && !creature.is_under_way();
}

bool Ecosystem::perceives(const Body& body, glm::vec3 point) const {
  const world::Species& kind = rules.species[body.species];
  const glm::vec3 from = body.position_at(town.tick);
  const glm::vec3 gap = point - from;
  if (glm::dot(gap, gap) > kind.reach_m * kind.reach_m) return false;
  const perception::Offset offset =
      perception::in_own_frame(gap.x, gap.y, gap.z, body.facing.x, body.facing.y);
  if (kind.senses.hearing.hears(offset)) return true;
  if (!kind.senses.sight.sees(offset)) return false;
  if (kind.medium != world::Medium::kGround) return true;
  // The body's polygon is the one that it reaches at the end of its beat.
  const nav::GroundPoint eye{body.position + body.velocity_m_s * kBeatS, body.polygon};
  if (town.mesh.obstacles() == nullptr) return !town.mesh.trace(eye, nav::xz(point)).blocked;
  // A creature is taken to be about as tall as it is long.
  return has_line_of_sight(town.mesh, eye, point, {.eye_height_m = kind.length_m});
}

std::optional<Nest> Ecosystem::nest_for(Slot slot, bool needs_room) const {
  constexpr float kSpotRadiusM = 1.5F;
  const world::HabitatId habitat = bodies.of(slot).habitat;
  const CreatureGoal* goal = goals.of(creatures[slot]);
  if (goal != nullptr && goal->spot && goal->habitat == habitat) {
    return Nest{*goal->spot, kSpotRadiusM, habitat};
  }
  const std::vector<world::Site>& sites = rules.habitats[habitat].sites;
  std::optional<Nest> nearest;
  const auto distance_m = [&](glm::vec3 to) { return nav::distance_between(position(slot), to); };
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const world::Site& site = sites[i];
    if (site.kind != species_of(slot).spawning.site) continue;
    if (needs_room && clutches_at[habitat].at(i) >= site.room) continue;
    if (nearest && distance_m(nearest->position) <= distance_m(site.position)) continue;
    nearest = Nest{site.position, site.radius_m, habitat, static_cast<std::uint8_t>(i)};
  }
  return nearest;
}

bool Ecosystem::is_in_cover(world::HabitatId habitat, glm::vec3 point) const {
  return std::ranges::any_of(rules.habitats[habitat].sites, [&](const world::Site& site) {
    return site.kind == world::SiteKind::kPlants &&
           nav::distance_between(site.position, point) <= site.radius_m;
  });
}

double Ecosystem::bodies_kg() const {
  double kg = 0;
  for (const Creature& creature : creatures) kg += creature.is_living() ? creature.mass_kg : 0;
  for (const Population& population : populations) {
    for (const Clutch& clutch : population.clutches) kg += clutch.mass_kg;
  }
  return kg;
}

void Ecosystem::aim_at(Slot slot, glm::vec3 point) {
  Body& body = bodies.of(slot);
  body.point = point;
  const float way_s = nav::distance_between(position(slot), point) / body.speed_m_s;
  creatures[slot].give_up_tick = town.tick + static_cast<proto::Tick>((2 * way_s + 3) / kTickS);
}

void Ecosystem::resize(std::uint32_t slot_count) {
  check(slot_count <= rules.cap_total(), "the caps limit the creatures' slots");
  creatures.resize(slot_count);
  tree_states.resize(slot_count * tree_state_bytes);
}

Slot Ecosystem::add(const Creature& creature, Body body, Entities::Cause cause) {
  if (free_slots.empty()) {
    free_slots.push_back(creatures.slot_at(creatures.size()));
    resize(creatures.size() + 1);
  }
  const Slot slot = free_slots.back();
  free_slots.pop_back();
  creatures[slot] = creature;
  // Neighbours in memory think on the same tick.
  constexpr std::uint32_t kThinkTogether = 32;
  const std::uint32_t group = creatures.offset_of(slot) / kThinkTogether;
  creatures[slot].think_tick =
      town.tick + 1 + (group + kThinkTicks - town.tick % kThinkTicks) % kThinkTicks;
  alarms.set(slot, town.tick);
  const behaviour::Instance tree = tree_of(slot);
  std::fill_n(tree.state, tree_state_bytes, std::byte{});
  std::ranges::copy(town.world.program.initial_attributes(), tree.attributes);

  body.slot = slot;
  body.id = creature.id;
  body.species = creature.species;
  body.tick = static_cast<std::uint32_t>(town.tick);
  bodies.add(body);
  Population& population = populations[creature.species];
  ++population.count;
  ++population.by_habitat[body.habitat];
  const auto length_mm =
      static_cast<std::uint16_t>(proto::round_to_int(creature.traits.length_m * 1000));
  town.entities.add(slot, {creature.id, species_of(slot).role, length_mm}, cause);
  return slot;
}

void Ecosystem::remove(Slot slot, LossCause cause) {
  using Shown = Entities::Cause;
  constexpr std::array kShownCauses = {Shown::kOldAge, Shown::kStarved, Shown::kEaten,
                                       Shown::kEmigrated, Shown::kOrder};
  Creature& creature = creatures[slot];
  const world::HabitatId habitat = bodies.of(slot).habitat;
  if (cause == LossCause::kEmigrated || cause == LossCause::kRemoved) {
    balance.emigrated += creature.mass_kg;
  } else {
    food.add_remains(habitat, position(slot), creature.mass_kg);
  }
  Population& population = populations[creature.species];
  --population.count;
  --population.by_habitat[habitat];
  const auto index = static_cast<std::size_t>(cause);
  ++(cause == LossCause::kRemoved ? population.removed : population.lost.at(index));
  town.entities.remove(slot, kShownCauses.at(index));
  goals.forget(creature.id);
  creature.id = proto::kNoNpc;
  bodies.remove(slot);
  alarms.set(slot, Alarms::kOff);
  free_slots.push_back(slot);
}

void Ecosystem::add_clutch(world::SpeciesId species, const Clutch& clutch) {
  if (clutch.nest.site != kNoSite) ++clutches_at[clutch.nest.habitat].at(clutch.nest.site);
  populations[species].clutches.push_back(clutch);
}

void Ecosystem::enter_habitat(Slot slot, world::HabitatId habitat) {
  Creature& creature = creatures[slot];
  Body& body = bodies.of(slot);
  Population& population = populations[creature.species];
  --population.by_habitat[body.habitat];
  ++population.by_habitat[habitat];
  if (body.habitat != habitat) creature.guards_until_s = 0;
  body.habitat = habitat;
  creature.link = kNoLink;
  creature.leg = 0;
}

void Ecosystem::end_task(Slot slot, behaviour::Status status) {
  Creature& creature = creatures[slot];
  creature.task = Task::kNone;
  creature.task_status = status;
  creature.wake_tick = town.tick;
  bodies.of(slot).aim = Aim::kHover;
  alarms.set(slot, town.tick);
}

}  // namespace townsfolk::sim::creatures
