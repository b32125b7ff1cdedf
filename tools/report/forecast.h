#pragma once

#include <string>
#include <vector>

#include "server/world/rules/goal_rules.h"

namespace townsfolk::report {

// The days that an NPC would plan for its goal, from its first values, if nothing interrupted it.
// The town's values keep their first values, and nobody forces the weather.
struct Forecast {
  // A target that is not met at the end of the last day.
  struct Shortfall {
    std::size_t attribute = 0;
    // True if no plan at all could meet the target.
    bool impossible = false;
    std::string text;
  };

  // It needs a world with a policy, and an NPC whose entry has a target.
  Forecast(const world::World& town, world::NpcId id, std::int64_t from_day = 1);

  // Entries for the world file's `schedules`, one for each week, with the rest in comments.
  std::string yaml() const;

  const world::World& world;
  world::NpcId npc;
  std::int64_t first_day;
  // The NPC's name, or else its role and id.
  std::string name;
  learning::Amounts start;
  learning::Bounds targets;
  std::vector<learning::DayPlan> days;
  // What `days` and `when` allow on the morning of each day.
  std::vector<learning::DayHours> hours;
  std::vector<Shortfall> shortfalls;
};

}  // namespace townsfolk::report
