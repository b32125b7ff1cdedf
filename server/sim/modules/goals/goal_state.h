#pragma once

#include <cstdint>
#include <vector>

#include "cognition/learning/day.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::saved {
class GoalState;
}

namespace townsfolk::sim {

class SnapshotReader;
class SnapshotWriter;

// Why an NPC plans its day. The numbers are those of saved::GoalState::Cause.
enum class PlanCause : std::uint8_t {
  kNone,
  kStart,
  kNewDay,
  kNewGoal,
  kAttributesChanged,
  kPlaceFull,
  kMissed,
  kClockSet,
  kReload,
  kConditionsChanged,
};
// The names of the causes in the trace and the metrics.
inline constexpr std::array<std::string_view, 10> kPlanCauseNames = {
    "",           "start",  "new_day",   "new_goal", "attributes_changed",
    "place_full", "missed", "clock_set", "reload",   "conditions_changed"};

// What an NPC with a goal waits for. The numbers are those of saved::GoalState::Phase.
enum class GoalPhase : std::uint8_t { kPlan, kLeaving, kHalfway, kEnd, kNightfall, kNight };

// The goal of one NPC, and its plan for the day.
struct GoalState {
  static constexpr std::size_t kHistoryMax = 15;

  learning::Bounds targets;
  // False for the goal of the NPC's entry in the world file.
  bool from_director = false;
  std::int32_t days = 1;
  std::int32_t nightfalls = 0;
  // The attributes when the goal was set, and at each nightfall.
  std::vector<learning::Amounts> history;

  // The day that is planned, or is next to be.
  std::int64_t day = 1;
  GoalPhase phase = GoalPhase::kPlan;
  PlanCause planned_because = PlanCause::kNone;
  // Unless this is kNone, the NPC plans at its next chance.
  PlanCause replan_because = PlanCause::kNone;
  // Where the plan begins, as an index into Rules::places.
  std::uint8_t place = learning::kHomePlace;
  // The activity that the NPC did last.
  std::uint8_t previous = learning::kWaiting;
  // The steps that are still to be finished.
  std::vector<learning::Step> steps;
  // A bit for each place that was full. Plans avoid those places until the minute `full_until`.
  std::uint32_t full_places = 0;
  std::int32_t full_until = 0;
  // learning::hash_of() the hours for which the plan was made.
  std::uint64_t hours_hash = 0;

  bool has_plan() const { return phase != GoalPhase::kPlan && phase != GoalPhase::kNight; }
  // Whether the NPC has set out for its first step.
  bool is_in_step() const { return phase == GoalPhase::kHalfway || phase == GoalPhase::kEnd; }
  // When the days run out, the NPC has as many again.
  int days_left() const { return days - nightfalls % days; }
  // The current minute of the planned day. It is negative in the night before that day.
  int minute_at(const world::GoalRules& goals, schedule::Moment now) const {
    return static_cast<int>(schedule::floor_divide(now.ms - goals.moment_of(day, 0).ms, 60'000));
  }

  void save(const learning::Rules& rules, saved::GoalState& out, SnapshotWriter& writer) const;
  // Reads into a new GoalState. An attribute that the snapshot lacks gets its history from `start`.
  // Gives false, and leaves out the plan, if the plan does not fit the rules.
  bool load(const world::GoalRules& goals, const saved::GoalState& in,
            const learning::Amounts& start, const SnapshotReader& reader);
};

}  // namespace townsfolk::sim
