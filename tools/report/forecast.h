#pragma once

#include <string>
#include <vector>

#include "server/world/goals/goal_rules.h"

namespace townsfolk::report {

// The days that an NPC would plan for its goal, from day 1, if nothing came in its way.
struct Forecast {
  // A target that the last nightfall leaves unmet.
  struct Shortfall {
    std::size_t attribute = 0;
    // No plan at all could meet it, as against this one.
    bool impossible = false;
    std::string text;
  };

  // It needs a world with a policy, and an NPC whose entry has a target.
  Forecast(const world::World& town, world::NpcId id);

  // Entries for the world file's `schedules`, one for each week, with the rest in comments.
  std::string yaml() const;

  const world::World& world;
  world::NpcId npc;
  // Its name, or else its role and id.
  std::string name;
  learning::Amounts start;
  learning::Bounds targets;
  std::vector<learning::DayPlan> days;
  std::vector<Shortfall> shortfalls;
};

}  // namespace townsfolk::report
