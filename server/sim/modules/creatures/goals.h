#pragma once

#include <map>
#include <optional>
#include <vector>

#include "cognition/schedule/calendar.h"
#include "server/sim/modules/creatures/creature.h"
#include "server/world/world.h"

namespace townsfolk::sim::fauna {

inline constexpr std::size_t kOwnGoalsMax = 4096;

// What a designer wants of some creatures. Its times are the calendar's.
struct Goal {
  world::HabitatId habitat = 0;
  bool spawn = false;
  std::optional<glm::vec3> spot;
  schedule::Moment by;
  schedule::Moment until;
  // When they set out, so that the furthest is in time.
  schedule::Moment from;

  void serialize(StateStream& stream);
};

// The goals of the world file and of orders.
class Goals {
 public:
  explicit Goals(const world::World& world);

  // After a reload, orders stand where their names do.
  void inherit(const Goals& previous);
  // Call at the start of each tick.
  void advance(schedule::Moment now);

  // Nothing takes the goal back. False where too many creatures have one of their own.
  void set(world::SpeciesId species, std::optional<Goal> goal);
  bool set(const Creature& creature, std::optional<Goal> goal);
  void forget(proto::NpcId id) { own_.erase(id); }

  // The one that it follows now, or null.
  const Goal* of(const Creature& creature) const;

  void serialize(StateStream& stream);

 private:
  struct OwnGoal {
    world::SpeciesId species = 0;
    Goal goal;

    void serialize(StateStream& stream) { stream.fields(species, goal); }
  };

  Goal timed(world::SpeciesId species, Goal goal) const;
  bool holds(const Goal& goal) const { return goal.from <= now_ && now_ < goal.until; }
  std::optional<Goal> daily_goal(world::SpeciesId species) const;

  const world::World& world_;
  const world::LifeRules& rules_;
  schedule::Moment now_;
  std::vector<std::optional<Goal>> ordered_;  // By species.
  std::vector<std::optional<Goal>> current_;  // Likewise.
  std::map<proto::NpcId, OwnGoal> own_;
};

}  // namespace townsfolk::sim::fauna
