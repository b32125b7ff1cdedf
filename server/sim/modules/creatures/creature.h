#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "cognition/behaviour/value.h"
#include "server/sim/modules/creatures/bodies.h"

namespace townsfolk::sim::creatures {

// A creature weighs its drives and its habitat once in this many ticks.
inline constexpr int kThinkTicks = 20;
inline constexpr std::uint8_t kNoSite = 255;
inline constexpr std::uint8_t kNoLink = 255;
// A hunter stops counting prey at this number, since more make no difference.
inline constexpr std::uint32_t kPlentyOfPrey = 2;
// The share of an adult's length that a creature has at birth.
inline constexpr float kNewbornLength = 0.3F;

// A reference to another creature. The id shows whether that creature still has the slot.
struct CreatureRef {
  Slot slot;
  proto::NpcId id = proto::kNoNpc;
};

// The values that a creature inherits.
struct Traits {
  float lifespan_s = 0;
  float length_m = 0;
};

// Where a brood is, or is to be.
struct Nest {
  glm::vec3 position{};
  float radius_m = 0;
  world::HabitatId habitat = world::kNoHabitat;
  // kNoSite for a spot that a goal gave.
  std::uint8_t site = kNoSite;
};

inline bool is_at(const Nest& nest, glm::vec3 point, const world::Species& kind) {
  // A creature that is still slowing down may have drifted a little past the nest.
  return nav::distance_between(nest.position, point) <= nest.radius_m + kind.spacing_m + 0.5F;
}

// The young that a mother carries, or has laid.
struct Brood {
  // The mean of the two parents' traits.
  Traits parents;
  std::uint32_t generation = 0;
  float size = 0;
  // When the young are born or hatch. For eggs that are carried, when it is too late to lay them.
  double due_s = 0;
};

// Saves hold the numbers of these values: see creatures.proto.
enum class MigrationReason : std::uint8_t { kShortOfFood, kThreatened, kToSpawn, kGoal };
inline constexpr std::array<std::string_view, 4> kMigrationReasonNames = {
    "short_of_food", "threatened", "to_spawn", "goal"};

// The lasting action that a creature's tree waits for. Saves hold the numbers of these values.
enum class Task : std::uint8_t { kNone, kEndless, kGoing, kChasing, kGrazing, kTravelling, kAsked };

// An entry of the history that `explain` shows.
struct BehaviourChange {
  // The low 32 bits of the calendar's seconds.
  std::uint32_t second = 0;
  life::Behaviour behaviour = life::Behaviour::kWander;
  std::uint8_t appetite_percent = 0;
  std::uint8_t libido_percent = 0;
  std::uint8_t fear_percent = 0;
};

// A creature's state, apart from its Body, its tree and its columns in Entities. A time in seconds
// is the town's age in game seconds.
struct Creature {
  // kNoNpc in a free slot.
  proto::NpcId id = proto::kNoNpc;
  world::SpeciesId species = 0;
  life::Behaviour behaviour = life::Behaviour::kWander;
  life::HabitatChoice choice = life::HabitatChoice::kBalance;
  Task task = Task::kNone;
  behaviour::Status task_status = behaviour::Status::kFailure;
  bool has_tree = false;
  bool in_meal = false;
  // Whether it carries `brood`.
  bool carries = false;

  // The link of its habitat that it means to take, or is on.
  std::uint8_t link = kNoLink;
  MigrationReason migration_reason = MigrationReason::kGoal;
  world::HabitatId came_from = world::kNoHabitat;
  // How many points of the link it has passed.
  std::uint32_t leg = 0;

  Traits traits;
  // The drives as of its last thought.
  life::Drives drives;
  // A running mean of how well fed it is.
  float condition = 1;
  // A running mean of the food that it perceives.
  float food_seen = 1;
  // A running mean of its fear.
  float danger_seen = 0;
  // The last peak of its fear, from which the fear fades.
  float fright = 0;
  proto::Tick fright_tick = 0;

  proto::Tick think_tick = 0;
  // When its tree next runs.
  proto::Tick wake_tick = 0;
  // When its task fails.
  proto::Tick give_up_tick = 0;
  proto::Tick behaviour_start_tick = 0;

  double born_s = 0;
  // When it was last full.
  double full_s = 0;
  // What it has eaten since it was last full.
  double intake_kg = 0;
  double mated_s = 0;
  // It does not choose to leave its habitat before this time.
  double settled_s = 0;
  double guards_until_s = 0;

  double mass_kg = 0;
  double meal_start_s = 0;
  double meal_intake_kg = 0;
  // The creature that it chases or courts.
  CreatureRef other;
  // The nearest prey that it perceives.
  CreatureRef prey;
  std::uint32_t prey_seen = 0;
  // The direction away from what it last feared.
  glm::vec3 away{};

  std::uint32_t generation = 0;
  CreatureRef mother;
  Brood brood;
  Nest nest;
  float guarded_s = 0;
  // The time of the last goal for which it mated.
  std::int64_t goal_met_ms = INT64_MIN;

  std::uint32_t change_count = 0;
  // The last `change_count` entries are in use, the oldest first. The tick never reads them.
  std::array<BehaviourChange, 4> changes;

  bool is_living() const { return id != proto::kNoNpc; }
  // Whether it is on a link, between two habitats.
  bool is_under_way() const { return leg > 0; }
  void remember(const BehaviourChange& change);
  std::span<const BehaviourChange> history() const { return std::span(changes).last(change_count); }
};

// What the formulas give for one creature at one time.
struct Vitals {
  life::Drives drives;
  bool young = false;
  float length_m = 0;
  // Its weight when it is well fed.
  float weight_kg = 0;
  double meal_kg = 0;
  double digestion_kg_s = 0;
  // How much it has digested and not eaten again, in meals.
  double meals_behind = 0;
};

float fear_at(const Creature& creature, const world::Species& kind, proto::Tick tick);
Vitals vitals_at(const Creature& creature, const world::Species& kind, double now_s,
                 proto::Tick tick);

}  // namespace townsfolk::sim::creatures
