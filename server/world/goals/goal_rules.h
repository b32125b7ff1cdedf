#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cognition/learning/planner.h"
#include "server/world/world.h"

namespace townsfolk::world {

inline constexpr std::int64_t kGoalDaysMax = 365;
// Times the usual amount of training.
inline constexpr double kEffortMin = 0.01;
inline constexpr double kEffortMax = 100;

// A value as a designer gives it: each NPC draws its own, between the two.
struct AmountRange {
  learning::Amount least = 0;
  learning::Amount most = 0;
};

struct TargetRule {
  Position written_at;
  std::optional<AmountRange> at_least;
  std::optional<AmountRange> at_most;
  // Both bounds are the one draw from `at_least`.
  bool exact = false;
};

// What an entry of `people` says, by attribute.
struct GoalEntry {
  std::array<AmountRange, learning::kAttributesMax> start{};
  std::array<TargetRule, learning::kAttributesMax> targets{};
  // 0 for people who keep a schedule.
  int days = 0;
};

// A row of the schedule that a plan comes to.
struct PlannedRow {
  int minute = 0;
  // Which of the pattern's rows is done, and at which place of the rules.
  std::uint8_t pattern_row = 0;
  std::uint8_t place = 0;
};

// The rules by which NPCs plan their days, and what they mean in the town.
struct GoalRules {
  learning::Rules rules;
  // By place of the rules.
  std::vector<DestinationId> destinations{kHome};
  // In World::schedules. It has a row for each activity, none of which ever fires, and then the
  // night's. So those who have no plan yet sleep at home.
  std::uint32_t pattern = 0;
  // By activity: its `with`, as YAML on one line, or nothing.
  std::vector<std::string> arguments{""};
  // By attribute: its name after a `$`, which no other key of the trace has.
  std::vector<std::string> trace_keys;
  // By entry of World::people.
  std::vector<GoalEntry> entries;
  // The time of day at which minute 0 is.
  std::int32_t dawn_s = 0;
  float whim = 0;
  double effort = 1;
  // Null only where the world was loaded without one.
  std::shared_ptr<const learning::Policy> policy;

  std::optional<std::size_t> find_attribute(std::string_view name) const;
  std::vector<std::string_view> attribute_names() const;

  schedule::Moment moment_of(std::int64_t day, int minute) const {
    return schedule::Moment::on(day, dawn_s + minute * 60);
  }
  // The day whose nightfall comes next.
  std::int64_t day_at(schedule::Moment now) const;

  // An NPC's own start and targets.
  learning::Amounts draw_start(std::uint64_t seed, std::uint32_t entry, NpcId id) const;
  learning::Bounds draw_targets(std::uint64_t seed, std::uint32_t entry, NpcId id) const;
  // With the NPC's own whims for that day.
  learning::PlanRequest request_for(std::uint64_t seed, NpcId id, std::int64_t day,
                                    const learning::Situation& now,
                                    const learning::Bounds& targets) const;
  // Whether it is within its bounds or, for an exact target, as near as the rules' steps allow.
  bool is_reached(std::size_t attribute, learning::Amount amount,
                  const learning::Bounds& targets) const;

  // Joins repeats, and ends with the night. One with nothing more to do waits at home.
  std::vector<PlannedRow> rows_for(std::span<const learning::Step> steps, std::uint8_t place) const;
  // The row fires once a week, on the weekday of that day.
  Row to_row(const World& world, const PlannedRow& planned, std::int64_t day) const;
};

}  // namespace townsfolk::world
