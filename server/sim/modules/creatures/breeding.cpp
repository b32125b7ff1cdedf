#include "server/sim/modules/creatures/breeding.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "server/sim/modules/creatures/feeding.h"

namespace townsfolk::sim::creatures {
namespace {

// The share of eggs that hatch with nobody to guard them, by SiteKind.
constexpr std::array<float, 5> kUnguardedHatching = {0.5F, 0.7F, 0.6F, 0.8F, 0.9F};
constexpr float kHatchingInside = 0.9F;
// A mother who guards for this share of the term loses no eggs.
constexpr double kFullGuard = 0.6;
// The largest share of her mass that a mother gives to one brood.
constexpr double kBroodShareMax = 0.3;

float round_by_chance(float number, Random& random) { return std::floor(number + random.unit()); }

Traits inherit_traits(const Traits& parents, const world::Species& kind, Random& random) {
  const float lifespan_s = life::inherit(parents.lifespan_s, static_cast<float>(kind.lifespan_s),
                                         kind.variation, random);
  return {lifespan_s, life::inherit(parents.length_m, kind.length_m, kind.variation, random)};
}

Body body_at(const nav::GroundPoint& ground, world::HabitatId habitat, bool female,
             Random& random) {
  const float angle = random.between(0, 2 * std::numbers::pi_v<float>);
  Body body{.position = ground.position, .facing = {std::cos(angle), std::sin(angle)}};
  body.polygon = ground.polygon;
  body.habitat = habitat;
  body.female = female;
  return body;
}

// A grazer's first idea of the food is that of the tile where it starts.
Slot add_newcomer(Ecosystem& ecosystem, Creature creature, const Body& body,
                  Entities::Cause cause) {
  const world::Habitat& habitat = ecosystem.rules.habitats[body.habitat];
  const int tile = FoodTiles::tile_of(habitat, body.position);
  if (!ecosystem.rules.species[creature.species].hunts() && habitat.tile_points[tile]) {
    creature.food_seen = ecosystem.food.fullness(body.habitat, tile);
  }
  return ecosystem.add(creature, body, cause);
}

// The brood size G, from the mother's length and from how well she is fed.
float brood_size_of(const Ecosystem& ecosystem, Slot mother) {
  const Creature& creature = ecosystem.creatures[mother];
  const world::Species& kind = ecosystem.species_of(mother);
  const float fed =
      creature.condition * (kind.hunts() ? 1 : life::grazing_yield(creature.food_seen));
  const float length_m = creature.traits.length_m;
  return std::min(
      life::brood_size(length_m, kind.spawning.fecundity, life::brood_exponent(length_m, fed)),
      static_cast<float>(world::kBroodMax));
}

// `share` of the brood survives. The rest, and any young over the cap, turn into food.
void add_young(Ecosystem& ecosystem, world::SpeciesId species, const Clutch& clutch, float share) {
  const world::Species& kind = ecosystem.rules.species[species];
  const world::Habitat& habitat = ecosystem.rules.habitats[clutch.nest.habitat];
  Population& population = ecosystem.populations[species];
  Random luck(ecosystem.town.world.seed, clutch.mother.id, purpose("hatching"),
              ecosystem.town.tick);
  const auto hatched = static_cast<std::uint32_t>(
      std::min(round_by_chance(clutch.brood.size * share, luck), clutch.brood.size));
  const std::uint32_t room = std::min(hatched, kind.cap - population.count);
  population.capped += hatched - room;
  const std::uint32_t first_sex = luck.below(2);
  double left_kg = clutch.mass_kg;
  for (std::uint32_t i = 0; i < room; ++i) {
    const std::optional<proto::NpcId> id = ecosystem.town.roster.issue_id();
    if (!id) break;
    Random random(ecosystem.town.world.seed, *id, purpose("birth"));
    Creature young{.id = *id, .species = species};
    young.traits = inherit_traits(clutch.brood.parents, kind, random);
    young.born_s = young.full_s = young.mated_s = ecosystem.now_s();
    young.mass_kg = clutch.mass_kg / clutch.brood.size;
    young.generation = clutch.brood.generation;
    young.mother = clutch.mother;
    left_kg -= young.mass_kg;
    glm::vec3 point = clutch.nest.position;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += random.between(-0.5F, 0.5F) * kind.spacing_m;
    // The sexes alternate, so that a small population is not left with one of them.
    const Slot slot = add_newcomer(ecosystem, young,
                                   body_at(habitat.settle(ecosystem.town.mesh, point),
                                           clutch.nest.habitat, (i + first_sex) % 2 == 0, random),
                                   Entities::Cause::kBirth);
    ++population.born;
    if (!ecosystem.town.recording) continue;
    ecosystem.town.note(slot, "born",
                        {{"mother", static_cast<double>(clutch.mother.id)},
                         {"generation", static_cast<double>(young.generation)},
                         {"lifespan_s", young.traits.lifespan_s},
                         {"length_m", young.traits.length_m}});
  }
  ecosystem.food.add_remains(clutch.nest.habitat, clutch.nest.position, std::max(left_kg, 0.0));
}

void note_mating(Ecosystem& ecosystem, Slot slot, Slot other, const life::Drives& drives) {
  ecosystem.town.note(slot, "mated",
                      {{"with", static_cast<double>(ecosystem.creatures[other].id)},
                       {"development", drives.development},
                       {"appetite", drives.appetite},
                       {"libido", drives.libido},
                       {"fear", drives.fear}});
}

}  // namespace

void populate(Ecosystem& ecosystem, world::SpeciesId species) {
  const world::Species& kind = ecosystem.rules.species[species];
  const Population& population = ecosystem.populations[species];
  const std::uint32_t count =
      std::min(kind.count - std::min(kind.count, population.seeded), kind.cap - population.count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::optional<proto::NpcId> id = ecosystem.town.roster.issue_id();
    if (!id) return;
    Random random(ecosystem.town.world.seed, *id, purpose("birth"));
    Creature creature{.id = *id, .species = species};
    creature.traits =
        inherit_traits({static_cast<float>(kind.lifespan_s), kind.length_m}, kind, random);
    // Creatures are added in pairs, whose ages are spread evenly.
    const double age_s = 0.8 * creature.traits.lifespan_s * (i - i % 2 + 1.0) / (count + count % 2);
    creature.born_s = ecosystem.now_s() - age_s;
    creature.full_s =
        ecosystem.now_s() - std::min(age_s, 0.6 * random.unit() * kind.feeding.digestion_s);
    creature.mated_s = ecosystem.now_s() - std::min(age_s, random.unit() * kind.libido_rise_s);
    creature.mass_kg = vitals_at(creature, kind, ecosystem.now_s(), ecosystem.town.tick).weight_kg;
    const world::HabitatId habitat = kind.starts_in[i / 2 % kind.starts_in.size()];
    add_newcomer(
        ecosystem, creature,
        body_at(ecosystem.rules.habitats[habitat].random_point(ecosystem.town.mesh, random),
                habitat, i % 2 == 0, random),
        Entities::Cause::kTownStarted);
  }
}

bool mate(Ecosystem& ecosystem, Slot slot) {
  const CreatureRef other = std::exchange(ecosystem.creatures[slot].other, {});
  if (!ecosystem.is_living(other)) return false;
  const Body& body = ecosystem.bodies.of(slot);
  const Body& partner = ecosystem.bodies.of(other.slot);
  if (partner.species != body.species || partner.female == body.female || partner.held ||
      !is_beside(ecosystem, slot, other.slot)) {
    return false;
  }
  const std::array pair = {body.female ? slot : other.slot, body.female ? other.slot : slot};
  const std::array drives = {ecosystem.vitals(pair[0]).drives, ecosystem.vitals(pair[1]).drives};
  if (!ecosystem.may_mate(pair[0], drives[0]) || !ecosystem.may_mate(pair[1], drives[1]))
    return false;

  const world::Species& kind = ecosystem.species_of(slot);
  Creature& mother = ecosystem.creatures[pair[0]];
  const Creature& father = ecosystem.creatures[pair[1]];
  // Eggs that find no room in this time are lost.
  const double carried_s = kind.spawning.form == world::BroodForm::kEggs
                               ? std::max(kind.spawning.term_s, 0.15 * kind.lifespan_s)
                               : kind.spawning.term_s;
  mother.carries = true;
  mother.brood = {{(mother.traits.lifespan_s + father.traits.lifespan_s) / 2,
                   (mother.traits.length_m + father.traits.length_m) / 2},
                  mother.generation + 1,
                  brood_size_of(ecosystem, pair[0]),
                  ecosystem.now_s() + carried_s};
  for (int i = 0; i < 2; ++i) {
    Creature& each = ecosystem.creatures[pair.at(i)];
    each.mated_s = ecosystem.now_s();
    const CreatureGoal* goal = ecosystem.goals.of(each);
    if (goal != nullptr && goal->spawn) each.goal_met_ms = goal->by.ms;
    ecosystem.alarms.set(pair.at(i), ecosystem.town.tick);
    if (ecosystem.town.recording) note_mating(ecosystem, pair.at(i), pair.at(1 - i), drives.at(i));
  }
  return true;
}

bool give_birth(Ecosystem& ecosystem, Slot slot) {
  Creature& mother = ecosystem.creatures[slot];
  const world::SpeciesId species = mother.species;
  const world::Species& kind = ecosystem.species_of(slot);
  const world::Spawning& spawning = kind.spawning;
  const bool lays = spawning.form == world::BroodForm::kEggs;
  Nest& nest = mother.nest;
  if (!mother.carries || (!lays && mother.brood.due_s > ecosystem.now_s()) ||
      nest.habitat != ecosystem.bodies.of(slot).habitat ||
      !is_at(nest, ecosystem.position(slot), kind)) {
    return false;
  }
  if (lays && nest.site != kNoSite &&
      ecosystem.clutches_at[nest.habitat].at(nest.site) >=
          ecosystem.habitat_of(slot).sites[nest.site].room) {
    return false;
  }
  nest.position = ecosystem.position(slot);
  nest.radius_m = std::min(nest.radius_m, kind.reach_m / 2);
  mother.carries = false;
  mother.guarded_s = 0;
  if (spawning.guards) mother.guards_until_s = ecosystem.now_s() + spawning.term_s;

  Clutch clutch{mother.brood, nest, 0, {slot, mother.id}};
  // Eggs have only their yolk, but live young have fed on what she ate since.
  if (spawning.form == world::BroodForm::kLiveYoung)
    clutch.brood.size = brood_size_of(ecosystem, slot);
  Random random = ecosystem.draw(slot, purpose("brood"));
  clutch.brood.size = round_by_chance(clutch.brood.size, random);
  clutch.brood.due_s = ecosystem.now_s() + spawning.term_s;
  const double newborn_kg = kind.weight_kg * kNewbornLength * kNewbornLength * kNewbornLength;
  clutch.mass_kg = std::min(clutch.brood.size * newborn_kg, kBroodShareMax * mother.mass_kg);
  mother.mass_kg -= clutch.mass_kg;
  if (ecosystem.town.recording) {
    ecosystem.town.note(
        slot, "spawned",
        {{"site", std::string(world::kSiteKindNames.at(static_cast<int>(spawning.site)))},
         {"form", std::string(world::kBroodFormNames.at(static_cast<int>(spawning.form)))},
         {"brood", clutch.brood.size}});
  }
  if (lays) {
    ecosystem.add_clutch(species, clutch);
  } else {
    add_young(ecosystem, species, clutch,
              spawning.form == world::BroodForm::kEggsInside ? kHatchingInside : 1);
  }
  return true;
}

void hatch_due_eggs(Ecosystem& ecosystem) {
  for (std::size_t species = 0; species < ecosystem.populations.size(); ++species) {
    const world::Spawning& spawning = ecosystem.rules.species[species].spawning;
    std::deque<Clutch>& clutches = ecosystem.populations[species].clutches;
    for (; !clutches.empty() && clutches.front().brood.due_s <= ecosystem.now_s();
         clutches.pop_front()) {
      const Clutch& clutch = clutches.front();
      if (clutch.nest.site != kNoSite)
        --ecosystem.clutches_at[clutch.nest.habitat].at(clutch.nest.site);
      const double guarded_s = ecosystem.is_living(clutch.mother)
                                   ? ecosystem.creatures[clutch.mother.slot].guarded_s
                                   : 0;
      const auto care =
          static_cast<float>(std::min(guarded_s / (kFullGuard * spawning.term_s), 1.0));
      add_young(ecosystem, species, clutch,
                std::lerp(kUnguardedHatching.at(static_cast<int>(spawning.site)), 1.0F, care));
    }
  }
}

}  // namespace townsfolk::sim::creatures
