#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/state_stream.h"
#include "cognition/learning/day.h"

namespace townsfolk::sim {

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
};
// For the trace and the metrics.
inline constexpr std::array<std::string_view, 9> kPlanCauseNames = {
    "",           "start",  "new_day",   "new_goal", "attributes_changed",
    "place_full", "missed", "clock_set", "reload"};

// An NPC who lives by a goal.
struct Aspirant {
  static constexpr std::size_t kHistoryMax = 15;

  // What its alarm is set for.
  enum class Await : std::uint8_t { kPlan, kLeaving, kHalfway, kEnd, kNightfall, kNight };

  learning::Bounds targets;
  // False for a goal that the director gave.
  bool from_entry = true;
  std::int32_t days = 1;
  std::int32_t nightfalls = 0;
  // When the goal was set, and at each nightfall.
  std::vector<learning::Amounts> history;

  // The day that is planned, or is next to be.
  std::int64_t day = 1;
  Await await = Await::kPlan;
  PlanCause planned_because = PlanCause::kNone;
  // Unless it is kNone, it plans at its next chance.
  PlanCause replan_because = PlanCause::kNone;
  // The place of the rules at which the plan begins.
  std::uint8_t place = learning::kHomePlace;
  std::uint8_t previous = learning::kWaiting;
  // The steps that are still to be finished.
  std::vector<learning::Step> steps;
  std::uint32_t full_places = 0;
  std::int32_t full_until = 0;

  // When its days run out, it has as many again.
  int days_left() const { return days - nightfalls % days; }

  // Reading needs a fresh one.
  void serialize(const learning::Rules& rules, StateStream& state);
};

}  // namespace townsfolk::sim
