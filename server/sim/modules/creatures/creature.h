#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "cognition/behaviour/value.h"
#include "proto/changes.h"
#include "server/sim/modules/creatures/bodies.h"

namespace townsfolk::sim::fauna {

// A creature weighs its drives and its habitat once in so many ticks.
inline constexpr int kThinkTicks = 20;
inline constexpr std::uint8_t kNoSite = 255;
inline constexpr std::uint8_t kNoLink = 255;
// A hunter counts no further, since more make no difference.
inline constexpr std::uint32_t kPlentyOfPrey = 2;

// Another creature, who may have died since.
struct Acquaintance {
  Slot slot = 0;
  proto::NpcId id = proto::kNoNpc;

  void serialize(StateStream& stream) { stream.fields(slot, id); }
};

// What is inherited.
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

  void serialize(StateStream& stream);
};

inline bool is_at(const Nest& nest, glm::vec3 point, const world::Species& kind) {
  // One that is still slowing down may have drifted a little past.
  return nav::distance_between(nest.position, point) <= nest.radius_m + kind.spacing_m + 0.5F;
}

// The young that a mother carries, or has laid.
struct Brood {
  Traits parents;  // Their mean.
  std::uint32_t generation = 0;
  float size = 0;
  // When they are born, or hatch; for eggs that are carried, when it is too late to lay them.
  double due_s = 0;

  void serialize(StateStream& stream);
};

enum class Motive : std::uint8_t { kShortOfFood, kThreatened, kToSpawn, kGoal };
inline constexpr std::array<std::string_view, 4> kMotiveNames = {"short_of_food", "threatened",
                                                                 "to_spawn", "goal"};

// The lasting word that a creature's tree waits on.
enum class Task : std::uint8_t { kNone, kEndless, kGoing, kChasing, kGrazing, kTravelling, kAsked };

// A change of behaviour, for `explain`.
struct Turn {
  std::uint32_t second = 0;  // The low bits of the calendar's.
  life::Behaviour behaviour = life::Behaviour::kWander;
  // In hundredths.
  std::uint8_t appetite = 0;
  std::uint8_t libido = 0;
  std::uint8_t fear = 0;

  void serialize(StateStream& stream);
};

// All of a creature but its body and its tree's bytes. Times in seconds are elapsed game time.
struct Creature {
  proto::NpcId id = proto::kNoNpc;  // That of a free slot.
  world::SpeciesId species = 0;
  life::Behaviour behaviour = life::Behaviour::kWander;
  life::HabitatChoice choice = life::HabitatChoice::kBalance;
  Task task = Task::kNone;
  behaviour::Status task_status = behaviour::Status::kFailure;
  bool has_tree = false;
  bool in_meal = false;
  bool carries = false;
  // Readers have had its Appearance.
  bool known = false;

  // The link that it means to take, and how many of that one's points it has passed.
  std::uint8_t link = kNoLink;
  Motive motive = Motive::kGoal;
  world::HabitatId came_from = world::kNoHabitat;
  std::uint32_t leg = 0;

  Traits traits;
  // As of its last thought.
  life::Drives drives;
  // Running means: of how sated it is, of the food that it perceives, and of its fear.
  float condition = 1;
  float food_seen = 1;
  float danger_seen = 0;
  // Fear at its last peak, from which it fades.
  float fright = 0;
  proto::Tick fright_tick = 0;

  proto::Tick think_tick = 0;
  proto::Tick tree_tick = 0;
  proto::Tick give_up_tick = 0;

  double born_s = 0;
  double full_s = 0;
  double intake_kg = 0;
  double mated_s = 0;
  double settled_s = 0;  // It does not choose to leave before then.
  double guards_until_s = 0;
  proto::Doing doing;

  double mass_kg = 0;
  double meal_start_s = 0;
  double meal_intake_kg = 0;
  // Whom it chases or courts, and the nearest prey that it perceives.
  Acquaintance other;
  Acquaintance prey;
  std::uint32_t prey_seen = 0;
  glm::vec3 away{};  // From what it fears.

  std::uint32_t generation = 0;
  Acquaintance mother;
  Brood brood;
  Nest nest;
  float guarded_s = 0;
  // The time of the last goal for which it mated.
  std::int64_t goal_met_ms = INT64_MIN;

  // Oldest first. Nothing in the tick reads them.
  std::uint32_t turn_count = 0;
  std::array<Turn, 4> turns;

  bool is_living() const { return id != proto::kNoNpc; }
  bool is_under_way() const { return leg > 0; }
  // All but `id`, `known` and the names in `doing`. The caller checks what refers to the world.
  void serialize(StateStream& stream);
};

// What the formulas give for one creature at one time.
struct Vitals {
  life::Drives drives;
  bool young = false;
  float length_m = 0;
  float weight_kg = 0;  // That it has when it is well fed.
  double meal_kg = 0;
  double digestion_kg_s = 0;
  // What it has digested and not eaten again, in meals.
  double meals_behind = 0;
};

float fear_at(const Creature& creature, const world::Species& kind, proto::Tick tick);
Vitals vitals_at(const Creature& creature, const world::Species& kind, double now_s,
                 proto::Tick tick);
// The share of an adult's length that it has at birth.
inline constexpr float kNewbornLength = 0.3F;

}  // namespace townsfolk::sim::fauna
