#include "server/sim/modules/creatures/reload.h"

#include <limits>

#include "cognition/behaviour/attribute_transfer.h"
#include "server/sim/modules/creatures/breeding.h"

namespace townsfolk::sim::fauna {
namespace {

class Heir {
 public:
  Heir(Wildlife& wildlife, const Wildlife& previous, world::SpeciesId species,
       world::SpeciesId former)
      : life_(wildlife),
        previous_(previous),
        species_(species),
        former_(former),
        kind_(wildlife.rules.species[species]),
        old_kind_(previous.rules.species[former]),
        absence_s_(wildlife.now_s() - previous.now_s()),
        slots_(previous.creatures.size(), kNotTaken) {}

  // It passes over the first `skipped`, and stops at the cap. A creature's hold ends when it is
  // dropped, so one that is recovered must not be held.
  void take_creatures(std::uint32_t skipped, bool holds_go_on) {
    const behaviour::AttributeTransfer transfer(previous_.town.world.program,
                                                life_.town.world.program);
    std::vector<Slot> taken;
    for (Slot old = 0; old < previous_.creatures.size(); ++old) {
      if (life_.stocks[species_].population == kind_.cap) break;
      if (!previous_.creatures[old].is_living() || previous_.creatures[old].species != former_)
        continue;
      if (skipped > 0) {
        --skipped;
        continue;
      }
      Body body = carried_body(old);
      body.held = body.held && holds_go_on;
      slots_[old] = life_.add(carried(previous_.creatures[old], body), body);
      taken.push_back(slots_[old]);
      if (body.held) keep_held(previous_.bodies.of(old), slots_[old]);
      transfer.copy(previous_.mind_of(old).data(), life_.tree_of(slots_[old]).attributes);
    }
    for (const Slot slot : taken) carry(life_.creatures[slot].mother);
  }

  void take_clutches() {
    for (Clutch clutch : previous_.stocks[former_].clutches) {
      carry(clutch.mother);
      carry(clutch.nest);
      carry(clutch.brood);
      if (clutch.nest.site != kNoSite)
        ++life_.clutches_at[clutch.nest.habitat].at(clutch.nest.site);
      life_.stocks[species_].clutches.push_back(clutch);
    }
  }

 private:
  static constexpr Slot kNotTaken = std::numeric_limits<Slot>::max();

  world::HabitatId habitat_for(world::HabitatId former) const {
    const auto same =
        world::index_named(life_.rules.habitats, previous_.rules.habitats[former].name);
    return same && kind_.lives_in(*same) ? *same : kind_.starts_in.front();
  }

  void carry(Acquaintance& who) const {
    const bool taken = previous_.is_living(who) && slots_[who.slot] != kNotTaken;
    who = taken ? Acquaintance{slots_[who.slot], who.id} : Acquaintance{};
  }
  void carry(Traits& traits) const {
    traits.lifespan_s *= static_cast<float>(kind_.lifespan_s / old_kind_.lifespan_s);
    traits.length_m *= kind_.length_m / old_kind_.length_m;
  }
  void carry(Brood& brood) const {
    carry(brood.parents);
    brood.due_s += absence_s_;
    if (kind_.spawning.term_s >= old_kind_.spawning.term_s) return;
    brood.due_s = std::min(brood.due_s, life_.now_s() + kind_.spawning.term_s);
  }
  void carry(Nest& nest) const {
    if (nest.habitat == world::kNoHabitat) return;
    nest.habitat = habitat_for(nest.habitat);
    const world::Habitat& habitat = life_.rules.habitats[nest.habitat];
    nest.position = habitat.settle(life_.town.mesh, nest.position).position;
    if (nest.site >= habitat.sites.size()) nest.site = kNoSite;
  }

  // A held creature goes on to where it was sent, or as near as its habitat now allows.
  void keep_held(const Body& before, Slot slot) const {
    if (before.aim != Aim::kPoint) return;
    life_.creatures[slot].task = Task::kGoing;
    Body& body = life_.bodies.of(slot);
    body.aim = Aim::kPoint;
    body.speed_m_s = before.speed_m_s;
    body.reach_m = before.reach_m;
    body.point = life_.habitat_of(slot).settle(life_.town.mesh, before.point).position;
  }

  // One who was on a link is back in the habitat that it left.
  Body carried_body(Slot old) const {
    const Body& before = previous_.bodies.of(old);
    Body body{.facing = before.facing};
    body.habitat = habitat_for(before.habitat);
    body.female = before.female;
    body.held = before.held;
    const world::Habitat& habitat = life_.rules.habitats[body.habitat];
    const glm::vec3 position = previous_.position(old);
    Random random = previous_.draw(old, purpose("reload"));
    const nav::GroundPoint ground = habitat.volume.contains(position, 1)
                                        ? habitat.settle(life_.town.mesh, position)
                                        : habitat.random_point(life_.town.mesh, random);
    body.position = ground.position;
    body.polygon = ground.polygon;
    return body;
  }

  // It is as far through its life, and as hungry, as it was. It takes up its behaviour afresh.
  Creature carried(Creature creature, const Body& body) const {
    const double now_s = life_.now_s();
    for (double* time_s : {&creature.born_s, &creature.full_s, &creature.mated_s,
                           &creature.settled_s, &creature.guards_until_s, &creature.meal_start_s}) {
      *time_s += absence_s_;
    }
    const auto stretch = [&](double& since_s, double by) {
      since_s = now_s - (now_s - since_s) * by;
    };
    stretch(creature.born_s, kind_.lifespan_s / old_kind_.lifespan_s);
    stretch(creature.full_s, kind_.feeding.digestion_s / old_kind_.feeding.digestion_s);
    stretch(creature.meal_start_s, kind_.feeding.digestion_s / old_kind_.feeding.digestion_s);
    creature.species = species_;
    carry(creature.traits);
    carry(creature.brood);
    carry(creature.nest);
    if (creature.nest.habitat != body.habitat) creature.guards_until_s = 0;
    creature.has_tree = creature.known = false;
    creature.doing = {};
    creature.task = Task::kNone;
    creature.link = kNoLink;
    creature.leg = 0;
    creature.came_from = world::kNoHabitat;
    creature.other = creature.prey = {};
    return creature;
  }

  Wildlife& life_;
  const Wildlife& previous_;
  world::SpeciesId species_;
  world::SpeciesId former_;
  const world::Species& kind_;
  const world::Species& old_kind_;
  // The game time for which the creatures were out of the town. It is 0 unless they are recovered.
  double absence_s_;
  std::vector<Slot> slots_;  // By former slot.
};

}  // namespace

void start_wildlife(Wildlife& wildlife, const Wildlife* previous) {
  if (previous != nullptr) {
    wildlife.pastures.inherit(previous->pastures);
    wildlife.goals.inherit(previous->goals);
  }
  for (std::size_t species = 0; species < wildlife.rules.species.size(); ++species) {
    const world::Species& kind = wildlife.rules.species[species];
    std::uint32_t newcomers = kind.count;
    if (const auto former = previous != nullptr
                                ? world::index_named(previous->rules.species, kind.name)
                                : std::nullopt) {
      Heir heir(wildlife, *previous, species, *former);
      heir.take_creatures(0, true);
      heir.take_clutches();
      newcomers -= std::min(newcomers, previous->rules.species[*former].count);
    }
    if (wildlife.town.returning_species.contains(kind.name)) continue;
    stock_species(wildlife, species,
                  std::min(newcomers, kind.cap - wildlife.stocks[species].population));
  }
}

void recover_wildlife(Wildlife& wildlife, const Wildlife& earlier,
                      const std::map<std::string, std::uint32_t>& species_kept) {
  for (const auto& [name, kept] : species_kept) {
    const auto species = world::index_named(wildlife.rules.species, name);
    const auto former = world::index_named(earlier.rules.species, name);
    if (!species || !former) continue;
    Heir heir(wildlife, earlier, *species, *former);
    heir.take_creatures(kept, false);
    if (kept == 0) heir.take_clutches();
  }
}

void recover_attributes(Wildlife& wildlife, const Wildlife& earlier,
                        const std::set<std::string>& names) {
  const behaviour::AttributeTransfer transfer(earlier.town.world.program,
                                              wildlife.town.world.program, &names);
  if (transfer.empty()) return;
  for (Slot slot = 0; slot < wildlife.creatures.size(); ++slot) {
    if (!wildlife.creatures[slot].is_living()) continue;
    if (const std::optional<Slot> old = earlier.find(wildlife.creatures[slot].id)) {
      transfer.copy(earlier.mind_of(*old).data(), wildlife.tree_of(slot).attributes);
    }
  }
}

}  // namespace townsfolk::sim::fauna
