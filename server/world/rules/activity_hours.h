#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>

#include "server/world/rules/goal_rules.h"

namespace townsfolk::world {

// Finds the hours that the `days` and `when` of activities allow.
class ActivityHours {
 public:
  // Tells whether a condition holds at a moment, for the NPC that is asked about.
  using Holds = std::function<bool(behaviour::ConditionId, schedule::Moment)>;
  // How often a condition that reads the clock is tested: on a day that is planned, and on a day
  // that only the policy looks at.
  static constexpr int kExactMinutes = 1;
  static constexpr int kRoughMinutes = 10;

  ActivityHours(const World& world, Holds holds) : world_(world), holds_(std::move(holds)) {}

  // `limit` is an index into Rules::limited.
  learning::Hours of(std::size_t limit, std::int64_t day, int clock_minutes);
  learning::DayHours on(std::int64_t day, int clock_minutes = kExactMinutes);
  // Gives that day and those after it, as far as a plan looks ahead.
  learning::Outlook outlook(std::int64_t day, int days_left);
  // Call it before asking about another NPC. The hours that are the same for everyone are kept, so
  // the object must not outlive a change of the town's values or weather.
  void change_npc(Holds holds) { holds_ = std::move(holds); }
  // How many times a condition or the calendar has been read.
  std::uint64_t work() const { return work_; }

 private:
  const World& world_;
  const GoalRules& goals_ = *world_.goals;
  Holds holds_;
  // By limit, day and `clock_minutes`.
  std::map<std::tuple<std::size_t, std::int64_t, int>, learning::Hours> shared_;
  std::uint64_t work_ = 0;
};

}  // namespace townsfolk::world
