#pragma once

#include <span>

#include "server/world/rules/goal_rules.h"

namespace townsfolk::world {

struct GoalProgress {
  const learning::Bounds& targets;
  // The attributes when the goal was set, and at each nightfall since.
  std::span<const learning::Amounts> history;
};

// Plans the rest of an NPC's day. If its targets can all be met by nightfall, the plan is a working
// day that meets them. Otherwise it is the plan that serves the goal best.
learning::DayPlan plan_day(const GoalRules& goals, const GoalProgress& progress,
                           learning::PlanRequest request, learning::Planner& planner,
                           learning::Geography& geography);

}  // namespace townsfolk::world
