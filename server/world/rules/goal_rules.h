#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cognition/learning/planner.h"
#include "server/world/rules/world.h"

namespace townsfolk::world {

inline constexpr std::int64_t kGoalDaysMax = 365;
// The limits of `effort`, which multiplies the usual amount of training.
inline constexpr double kEffortMin = 0.01;
inline constexpr double kEffortMax = 100;

// A range from the world file. Each NPC draws its own value from it.
struct AmountRange {
  learning::Amount least = 0;
  learning::Amount most = 0;
};

struct TargetRule {
  Position written_at;
  std::optional<AmountRange> at_least;
  std::optional<AmountRange> at_most;
  // Both bounds are the same value, drawn from `at_least`.
  bool exact = false;
};

// The starts and targets of one entry of `people`, by attribute.
struct GoalEntry {
  std::array<AmountRange, learning::kAttributesMax> start{};
  std::array<TargetRule, learning::kAttributesMax> targets{};
  // The days to reach the targets. 0 for people who follow a schedule.
  int days = 0;
};

// The `days` and `when` of an activity.
struct ActivityLimit {
  schedule::Weekdays days = schedule::kEveryDay;
  behaviour::ConditionId when = behaviour::kNoCondition;
};

// A schedule row that a plan produced.
struct PlannedRow {
  int minute = 0;
  // The row of the pattern schedule to run. `place` is its place in the rules.
  std::uint8_t pattern_row = 0;
  std::uint8_t place = 0;
};

// The rules by which NPCs plan their days, and what they mean in the town.
struct GoalRules {
  learning::Rules rules;
  // The destination of each place in the rules.
  std::vector<DestinationId> destinations{kHome};
  // The index in World::schedules of the pattern schedule. It has a row for each activity, which
  // never fires, and then a row for the night. So an NPC with no plan yet sleeps at home.
  std::uint32_t pattern = 0;
  // Each activity's `with` as one line of YAML, or an empty string.
  std::vector<std::string> arguments{""};
  // One for each of Rules::limited.
  std::vector<ActivityLimit> limits;
  // Each attribute's key in the trace: its name after a `$`, which no other key has.
  std::vector<std::string> trace_keys;
  // One for each entry of World::people.
  std::vector<GoalEntry> entries;
  // The time of day of minute 0.
  std::int32_t dawn_s = 0;
  float whim = 0;
  float diligence = 0;
  double effort = 1;
  // Null only if the world was loaded without a policy.
  std::shared_ptr<const learning::Policy> policy;

  std::optional<std::size_t> find_attribute(std::string_view name) const;
  std::vector<std::string_view> attribute_names() const;

  schedule::Moment moment_of(std::int64_t day, int minute) const {
    return schedule::Moment::on(day, dawn_s + minute * 60);
  }
  // The day whose nightfall comes next.
  std::int64_t day_at(schedule::Moment now) const;

  // Draws an NPC's own starting values. draw_targets() draws its targets.
  learning::Amounts draw_start(std::uint64_t seed, std::uint32_t entry, NpcId id) const;
  learning::Bounds draw_targets(std::uint64_t seed, std::uint32_t entry, NpcId id) const;
  // Builds a request with the NPC's own random bonuses for that day.
  learning::PlanRequest request_for(std::uint64_t seed, NpcId id, std::int64_t day,
                                    const learning::Situation& now,
                                    const learning::Bounds& targets) const;
  // Returns the targets, with each exact one as wide as is_reached() takes it.
  learning::Bounds with_tolerance(learning::Bounds targets) const;
  // Whether the amount is within its bounds or, for an exact target, as near as the activities'
  // effects allow.
  bool is_reached(std::size_t attribute, learning::Amount amount,
                  const learning::Bounds& targets) const;

  // Turns steps into rows. It merges repeated steps, and ends with the night's row. An NPC with
  // nothing more to do waits at home.
  std::vector<PlannedRow> rows_for(std::span<const learning::Step> steps, std::uint8_t place) const;
  // The row fires once a week, on the weekday of that day.
  Row to_row(const World& world, const PlannedRow& planned, std::int64_t day) const;
};

}  // namespace townsfolk::world
