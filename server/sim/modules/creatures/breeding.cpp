#include "server/sim/modules/creatures/breeding.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "server/sim/modules/creatures/meals.h"

namespace townsfolk::sim::fauna {
namespace {

// The share of eggs that hatch with nobody to guard them, by SiteKind.
constexpr std::array<float, 5> kUnguardedHatching = {0.5F, 0.7F, 0.6F, 0.8F, 0.9F};
constexpr float kHatchingInside = 0.9F;
// A mother who is there for this share of the time loses none.
constexpr double kFullGuard = 0.6;
// The most of her own mass that she gives to one brood.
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

// It starts with what it finds where it is.
Slot add_newcomer(Wildlife& wildlife, Creature creature, const Body& body) {
  const world::Habitat& habitat = wildlife.rules.habitats[body.habitat];
  const int tile = Pastures::tile_of(habitat, body.position);
  if (!wildlife.rules.species[creature.species].hunts() && habitat.tile_points[tile]) {
    creature.food_seen = wildlife.pastures.fullness(body.habitat, tile);
  }
  return wildlife.add(creature, body);
}

// G, by her length and by how well she is fed.
float brood_size_of(const Wildlife& wildlife, Slot mother) {
  const Creature& creature = wildlife.creatures[mother];
  const world::Species& kind = wildlife.kind_of(mother);
  const float fed =
      creature.condition * (kind.hunts() ? 1 : life::grazing_yield(creature.food_seen));
  const float length_m = creature.traits.length_m;
  return std::min(
      life::brood_size(length_m, kind.spawning.fecundity, life::brood_exponent(length_m, fed)),
      static_cast<float>(world::kBroodMax));
}

// Those who do not come to life turn into food.
void bring_forth(Wildlife& wildlife, world::SpeciesId species, const Clutch& clutch, float share) {
  const world::Species& kind = wildlife.rules.species[species];
  const world::Habitat& habitat = wildlife.rules.habitats[clutch.nest.habitat];
  Stock& stock = wildlife.stocks[species];
  Random luck(wildlife.town.world.seed, clutch.mother.id, purpose("hatching"), wildlife.town.tick);
  const auto hatched = static_cast<std::uint32_t>(
      std::min(round_by_chance(clutch.brood.size * share, luck), clutch.brood.size));
  const std::uint32_t room = std::min(hatched, kind.cap - stock.population);
  stock.capped += hatched - room;
  const std::uint32_t first_sex = luck.below(2);
  double left_kg = clutch.mass_kg;
  for (std::uint32_t i = 0; i < room; ++i) {
    const std::optional<proto::NpcId> id = wildlife.town.roster.issue_id();
    if (!id) break;
    Random random(wildlife.town.world.seed, *id, purpose("birth"));
    Creature young{.id = *id, .species = species};
    young.traits = inherit_traits(clutch.brood.parents, kind, random);
    young.born_s = young.full_s = young.mated_s = wildlife.now_s();
    young.mass_kg = clutch.mass_kg / clutch.brood.size;
    young.generation = clutch.brood.generation;
    young.mother = clutch.mother;
    left_kg -= young.mass_kg;
    glm::vec3 point = clutch.nest.position;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += random.between(-0.5F, 0.5F) * kind.spacing_m;
    // The sexes alternate, so that a small population is not left with one of them.
    const Slot slot = add_newcomer(wildlife, young,
                                   body_at(habitat.settle(wildlife.town.mesh, point),
                                           clutch.nest.habitat, (i + first_sex) % 2 == 0, random));
    ++stock.born;
    if (!wildlife.town.recording) continue;
    wildlife.note(slot, "born",
                  {{"mother", static_cast<double>(clutch.mother.id)},
                   {"generation", static_cast<double>(young.generation)},
                   {"lifespan_s", young.traits.lifespan_s},
                   {"length_m", young.traits.length_m}});
  }
  wildlife.pastures.give_back(clutch.nest.habitat, clutch.nest.position, std::max(left_kg, 0.0));
}

void note_mating(Wildlife& wildlife, Slot slot, Slot other, const life::Drives& drives) {
  wildlife.note(slot, "mated",
                {{"with", static_cast<double>(wildlife.creatures[other].id)},
                 {"development", drives.development},
                 {"appetite", drives.appetite},
                 {"libido", drives.libido},
                 {"fear", drives.fear}});
}

}  // namespace

void stock_species(Wildlife& wildlife, world::SpeciesId species, std::uint32_t count) {
  const world::Species& kind = wildlife.rules.species[species];
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::optional<proto::NpcId> id = wildlife.town.roster.issue_id();
    if (!id) return;
    Random random(wildlife.town.world.seed, *id, purpose("birth"));
    Creature creature{.id = *id, .species = species};
    creature.traits =
        inherit_traits({static_cast<float>(kind.lifespan_s), kind.length_m}, kind, random);
    // They come in pairs, whose ages are spread evenly.
    const double age_s = 0.8 * creature.traits.lifespan_s * (i - i % 2 + 1.0) / (count + count % 2);
    creature.born_s = wildlife.now_s() - age_s;
    creature.full_s =
        wildlife.now_s() - std::min(age_s, 0.6 * random.unit() * kind.feeding.digestion_s);
    creature.mated_s = wildlife.now_s() - std::min(age_s, random.unit() * kind.libido_rise_s);
    creature.mass_kg = vitals_at(creature, kind, wildlife.now_s(), wildlife.town.tick).weight_kg;
    const world::HabitatId habitat = kind.starts_in[i / 2 % kind.starts_in.size()];
    add_newcomer(wildlife, creature,
                 body_at(wildlife.rules.habitats[habitat].random_point(wildlife.town.mesh, random),
                         habitat, i % 2 == 0, random));
  }
}

bool mate(Wildlife& wildlife, Slot slot) {
  const Acquaintance other = std::exchange(wildlife.creatures[slot].other, {});
  if (!wildlife.is_living(other)) return false;
  const Body& body = wildlife.bodies.of(slot);
  const Body& partner = wildlife.bodies.of(other.slot);
  if (partner.species != body.species || partner.female == body.female || partner.held ||
      !is_beside(wildlife, slot, other.slot)) {
    return false;
  }
  const std::array pair = {body.female ? slot : other.slot, body.female ? other.slot : slot};
  const std::array drives = {wildlife.vitals(pair[0]).drives, wildlife.vitals(pair[1]).drives};
  if (!wildlife.may_mate(pair[0], drives[0]) || !wildlife.may_mate(pair[1], drives[1]))
    return false;

  const world::Species& kind = wildlife.kind_of(slot);
  Creature& mother = wildlife.creatures[pair[0]];
  const Creature& father = wildlife.creatures[pair[1]];
  // Eggs that find no room in this time are lost.
  const double carried_s = kind.spawning.form == world::BroodForm::kEggs
                               ? std::max(kind.spawning.term_s, 0.15 * kind.lifespan_s)
                               : kind.spawning.term_s;
  mother.carries = true;
  mother.brood = {{(mother.traits.lifespan_s + father.traits.lifespan_s) / 2,
                   (mother.traits.length_m + father.traits.length_m) / 2},
                  mother.generation + 1,
                  brood_size_of(wildlife, pair[0]),
                  wildlife.now_s() + carried_s};
  for (int i = 0; i < 2; ++i) {
    Creature& each = wildlife.creatures[pair.at(i)];
    each.mated_s = wildlife.now_s();
    const Goal* goal = wildlife.goals.of(each);
    if (goal != nullptr && goal->spawn) each.goal_met_ms = goal->by.ms;
    wildlife.alarms.set(pair.at(i), wildlife.town.tick);
    if (wildlife.town.recording) note_mating(wildlife, pair.at(i), pair.at(1 - i), drives.at(i));
  }
  return true;
}

bool give_birth(Wildlife& wildlife, Slot slot) {
  Creature& mother = wildlife.creatures[slot];
  const world::SpeciesId species = mother.species;
  const world::Species& kind = wildlife.kind_of(slot);
  const world::Spawning& spawning = kind.spawning;
  const bool lays = spawning.form == world::BroodForm::kEggs;
  Nest& nest = mother.nest;
  if (!mother.carries || (!lays && mother.brood.due_s > wildlife.now_s()) ||
      nest.habitat != wildlife.bodies.of(slot).habitat ||
      !is_at(nest, wildlife.position(slot), kind)) {
    return false;
  }
  if (lays && nest.site != kNoSite) {
    std::uint32_t& held = wildlife.clutches_at[nest.habitat].at(nest.site);
    if (held >= wildlife.habitat_of(slot).sites[nest.site].room) return false;
    ++held;
  }
  nest.position = wildlife.position(slot);
  nest.radius_m = std::min(nest.radius_m, kind.reach_m / 2);
  mother.carries = false;
  mother.guarded_s = 0;
  if (spawning.guards) mother.guards_until_s = wildlife.now_s() + spawning.term_s;

  Clutch clutch{mother.brood, nest, 0, {slot, mother.id}};
  // Eggs have only their yolk, but live young have fed on what she ate since.
  if (spawning.form == world::BroodForm::kLiveYoung)
    clutch.brood.size = brood_size_of(wildlife, slot);
  Random random = wildlife.draw(slot, purpose("brood"));
  clutch.brood.size = round_by_chance(clutch.brood.size, random);
  clutch.brood.due_s = wildlife.now_s() + spawning.term_s;
  const double newborn_kg = kind.weight_kg * kNewbornLength * kNewbornLength * kNewbornLength;
  clutch.mass_kg = std::min(clutch.brood.size * newborn_kg, kBroodShareMax * mother.mass_kg);
  mother.mass_kg -= clutch.mass_kg;
  if (wildlife.town.recording) {
    wildlife.note(
        slot, "spawned",
        {{"site", std::string(world::kSiteKindNames.at(static_cast<int>(spawning.site)))},
         {"form", std::string(world::kBroodFormNames.at(static_cast<int>(spawning.form)))},
         {"brood", clutch.brood.size}});
  }
  if (lays) {
    wildlife.stocks[species].clutches.push_back(clutch);
  } else {
    bring_forth(wildlife, species, clutch,
                spawning.form == world::BroodForm::kEggsInside ? kHatchingInside : 1);
  }
  return true;
}

void hatch_due_eggs(Wildlife& wildlife) {
  for (std::size_t species = 0; species < wildlife.stocks.size(); ++species) {
    const world::Spawning& spawning = wildlife.rules.species[species].spawning;
    std::deque<Clutch>& clutches = wildlife.stocks[species].clutches;
    for (; !clutches.empty() && clutches.front().brood.due_s <= wildlife.now_s();
         clutches.pop_front()) {
      const Clutch& clutch = clutches.front();
      if (clutch.nest.site != kNoSite)
        --wildlife.clutches_at[clutch.nest.habitat].at(clutch.nest.site);
      const double guarded_s =
          wildlife.is_living(clutch.mother) ? wildlife.creatures[clutch.mother.slot].guarded_s : 0;
      const auto care =
          static_cast<float>(std::min(guarded_s / (kFullGuard * spawning.term_s), 1.0));
      bring_forth(wildlife, species, clutch,
                  std::lerp(kUnguardedHatching.at(static_cast<int>(spawning.site)), 1.0F, care));
    }
  }
}

}  // namespace townsfolk::sim::fauna
