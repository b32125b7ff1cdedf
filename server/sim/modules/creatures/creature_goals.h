#pragma once

#include <map>
#include <optional>
#include <vector>

#include "cognition/schedule/calendar.h"
#include "server/sim/modules/creatures/creature.h"
#include "server/sim/snapshot/sections.h"
#include "server/world/rules/world.h"

namespace townsfolk::saved {
class Habitats;
}

namespace townsfolk::sim::creatures {

inline constexpr std::size_t kOwnGoalsMax = 4096;

// What a designer wants of some creatures. Its times are the calendar's.
struct CreatureGoal {
  world::HabitatId habitat = 0;
  bool spawn = false;
  std::optional<glm::vec3> spot;
  schedule::Moment by;
  schedule::Moment until;
  // When the creatures set out, so that the furthest one is in time.
  schedule::Moment from;
};

// The goals of the world file and of orders.
class CreatureGoals {
 public:
  explicit CreatureGoals(const world::World& world);

  // Call at the start of each tick.
  void advance(schedule::Moment now);

  // An empty goal cancels the species' ordered goal.
  void set(world::SpeciesId species, std::optional<CreatureGoal> goal);
  // An empty goal cancels the creature's own. Gives false if too many creatures have their own.
  bool set(const Creature& creature, std::optional<CreatureGoal> goal);
  void forget(proto::NpcId id) { own_.erase(id); }

  // Gives the goal that the creature follows now, or null.
  const CreatureGoal* of(const Creature& creature) const;

  void save(saved::Habitats& out, SnapshotWriter& writer) const;
  // Drops a goal whose species or habitat is gone, or whose species no longer lives there.
  void load(const saved::Habitats& in, const SnapshotReader& reader, schedule::Moment now);

 private:
  struct OwnGoal {
    world::SpeciesId species = 0;
    CreatureGoal goal;
  };

  void choose_current(schedule::Moment now);
  // Gives the goal with its `from` set.
  CreatureGoal timed(world::SpeciesId species, CreatureGoal goal) const;
  bool holds(const CreatureGoal& goal) const { return goal.from <= now_ && now_ < goal.until; }
  std::optional<CreatureGoal> daily_goal(world::SpeciesId species) const;

  const world::World& world_;
  const world::LifeRules& rules_;
  schedule::Moment now_;
  // By species: the goal that an order gave.
  std::vector<std::optional<CreatureGoal>> ordered_;
  // By species: the ordered or daily goal that holds now.
  std::vector<std::optional<CreatureGoal>> current_;
  std::map<proto::NpcId, OwnGoal> own_;
};

}  // namespace townsfolk::sim::creatures
