#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/entity/alarms.h"
#include "server/sim/modules/creatures/creature_goals.h"
#include "server/sim/modules/creatures/food_tiles.h"
#include "server/sim/modules/creatures/neighbours.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim::creatures {

enum class LossCause : std::uint8_t { kOldAge, kStarved, kEaten, kEmigrated, kRemoved };
// The natural causes, which the census counts. Only an order causes kRemoved.
inline constexpr std::array<std::string_view, 4> kLossCauseNames = {"old_age", "starved", "eaten",
                                                                    "emigrated"};

// Eggs that have been laid.
struct Clutch {
  Brood brood;
  Nest nest;
  double mass_kg = 0;
  CreatureRef mother;
};

// The numbers of one species. Its totals count from the town's start, or from the last reload.
struct Population {
  std::uint32_t count = 0;
  std::vector<std::uint32_t> by_habitat;
  // In the order in which they hatch.
  std::deque<Clutch> clutches;
  // How many of the world file's `count` have been added, in this world or in an earlier one.
  std::uint32_t seeded = 0;
  std::uint64_t born = 0;
  std::uint64_t capped = 0;
  std::array<std::uint64_t, kLossCauseNames.size()> lost{};
  std::array<std::uint64_t, kMigrationReasonNames.size()> migrations{};
  // This is only a metric, so it is not saved.
  std::uint64_t removed = 0;
};

// Changes the libido of a creature in that habitat as its goal asks. The goal may be null.
void apply_goal(const CreatureGoal* goal, const Creature& creature, world::HabitatId habitat,
                schedule::Moment now, life::Drives& drives);

// The state that every part of the creatures' tick reads.
struct Ecosystem {
  Ecosystem(Town& its_town, SpatialIndex& its_spatial, BehaviourTrees& its_trees);

  double now_s() const { return town.elapsed_game_s(); }
  const world::Species& species_of(Slot slot) const {
    return rules.species[creatures[slot].species];
  }
  const world::Habitat& habitat_of(Slot slot) const {
    return rules.habitats[bodies.of(slot).habitat];
  }
  glm::vec3 position(Slot slot) const { return bodies.of(slot).position_at(town.tick); }
  bool is_living(CreatureRef who) const {
    return who.slot != kNoSlot && creatures[who.slot].id == who.id;
  }
  // Gives nothing for an NPC's id.
  std::optional<Slot> find(proto::NpcId id) const;
  Random draw(Slot slot, std::uint64_t use) const {
    return {town.world.seed, creatures[slot].id, use, static_cast<std::uint64_t>(town.tick)};
  }
  // The template of the creature's behaviour.
  const behaviour::Invocation& template_of(Slot slot) const {
    return species_of(slot).templates.at(static_cast<int>(creatures[slot].behaviour));
  }
  const std::byte* tree_state(Slot slot) const { return tree_states.data() + state_offset(slot); }
  behaviour::Instance tree_of(Slot slot);

  // The result includes the libido that a goal to spawn gives.
  Vitals vitals(Slot slot) const;
  bool may_mate(Slot slot, const life::Drives& drives) const;
  // Walls block the sight of creatures on the ground.
  bool perceives(const Body& body, glm::vec3 point) const;
  // Where the creature would take a brood. Eggs need room there.
  std::optional<Nest> nest_for(Slot slot, bool needs_room) const;
  bool is_in_cover(world::HabitatId habitat, glm::vec3 point) const;
  // The mass of all creatures and eggs.
  double bodies_kg() const;
  // Sets the point that the body goes to, and the tick at which it gives up. Set its speed first.
  void aim_at(Slot slot, glm::vec3 point);

  // The functions from here on change shared state, so they must not be called during a thought.

  // The creature needs an id, and its species must be under its cap. It thinks at the next chance.
  Slot add(const Creature& creature, Body body, Entities::Cause cause);
  // The body turns into food, unless the creature has emigrated or been removed.
  void remove(Slot slot, LossCause cause);
  // Makes this many slots usable. It does not add them to `free_slots`.
  void resize(std::uint32_t slot_count);
  void add_clutch(world::SpeciesId species, const Clutch& clutch);
  // Takes the creature off any link, and counts it in that habitat. Its body does not move.
  void enter_habitat(Slot slot, world::HabitatId habitat);
  void end_task(Slot slot, behaviour::Status status);

  Town& town;
  SpatialIndex& spatial;
  BehaviourTrees& trees;
  const world::LifeRules& rules;
  SlotVector<Creature> creatures;
  // The last one is used next.
  std::vector<Slot> free_slots;
  // The size of the largest running tree of any species.
  std::size_t tree_state_bytes = 0;
  std::vector<std::byte> tree_states;
  Bodies bodies;
  Neighbours neighbours;
  Alarms alarms;
  MassBalance balance;
  FoodTiles food;
  CreatureGoals goals;
  // By species.
  std::vector<Population> populations;
  // The number of clutches, by habitat and then by site.
  std::vector<std::array<std::uint32_t, world::kSitesMax>> clutches_at;
  std::uint64_t tree_faults = 0;

 private:
  std::size_t state_offset(Slot slot) const { return creatures.offset_of(slot) * tree_state_bytes; }
};

}  // namespace townsfolk::sim::creatures
