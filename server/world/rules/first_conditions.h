#pragma once

#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/world/rules/date_names.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::world {

// Tests conditions with no running town. Town values and attributes have their first values. The
// conditions must be of ConditionUse::kWatched.
class FirstConditions final : private behaviour::Host {
 public:
  // The attributes are those that the world declares.
  explicit FirstConditions(const World& world);
  // The attributes are those that the NPC starts with, but for those that have a range.
  FirstConditions(const World& world, NpcId npc);

  // Sets the attributes that have a range.
  void set_amounts(const learning::Amounts& amounts);
  // After a fault, such as a division by zero, it gives false.
  bool holds(behaviour::ConditionId id, schedule::Moment at);

 private:
  behaviour::DayTimes day_times() override;
  behaviour::Value date(behaviour::DatePart part) override;
  bool is_on(behaviour::Symbol name) override;
  const std::byte* attributes_of(const behaviour::Value& owner) override;

  const World& world_;
  DateNames names_{world_};
  behaviour::Runner runner_{world_.program, *this, world_.seed};
  std::vector<std::byte> attributes_;
  schedule::Moment at_;
};

}  // namespace townsfolk::world
