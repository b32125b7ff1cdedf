#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

// The rules of how activities change attributes. Training, planning and the running town all use
// them.
namespace townsfolk::learning {

inline constexpr std::size_t kAttributesMax = 8;
// Includes the activity of waiting.
inline constexpr std::size_t kActivitiesMax = 64;
// Includes home.
inline constexpr std::size_t kPlacesMax = 32;
// A longer goal is planned as if it were due in this many days.
inline constexpr int kDaysAheadMax = 10;

// An attribute in thousandths, so that sums and comparisons are exact.
using Amount = std::int32_t;
using Amounts = std::array<Amount, kAttributesMax>;
inline constexpr Amount kUnit = 1000;
inline constexpr double kValueMax = 1'000'000;

// The value must be within kValueMax.
inline Amount to_amount(double value) { return static_cast<Amount>(std::lround(value * kUnit)); }
inline double to_value(Amount amount) { return static_cast<double>(amount) / kUnit; }

// The wanted range of each attribute: a goal's targets, or an activity's needs.
struct Bounds {
  static constexpr Amount kNoLow = -1'000'000'001;
  static constexpr Amount kNoHigh = -kNoLow;

  Bounds() {
    low.fill(kNoLow);
    high.fill(kNoHigh);
  }

  bool has_low(std::size_t attribute) const { return low[attribute] != kNoLow; }
  bool has_high(std::size_t attribute) const { return high[attribute] != kNoHigh; }
  bool admit(const Amounts& amounts) const;
  // Returns how far the amount lies outside the bounds, or 0.
  Amount gap(std::size_t attribute, Amount amount) const;
  bool operator==(const Bounds&) const = default;

  Amounts low;
  Amounts high;
};

struct Attribute {
  std::string name;
  Amount least = 0;
  Amount most = 0;
  // The score for moving one unit nearer the target.
  float weight = 1;
};

inline constexpr std::uint8_t kHomePlace = 0;
inline constexpr std::uint8_t kWaiting = 0;
inline constexpr std::uint8_t kNoLimit = UINT8_MAX;

// Times are minutes from the start of the planned day.
struct Activity {
  std::string name;
  std::uint8_t place = kHomePlace;
  int opens = 0;
  int closes = 0;
  int minutes = 60;
  Bounds needs;
  Amounts effects{};
  // Its index in Rules::limited, which it shares with the same activity at other places.
  std::uint8_t limit = kNoLimit;
};

enum class TargetKind : std::uint8_t { kNone, kExact, kAtLeast, kAtMost, kBetween };
// A goal without its numbers.
using GoalShape = std::array<TargetKind, kAttributesMax>;

struct Rules {
  std::vector<Attribute> attributes;
  // The first activity is waiting, which needs no place and changes nothing.
  std::vector<Activity> activities{{.name = "wait"}};
  // The activities that are allowed only at some times, which an Outlook gives.
  std::vector<std::uint8_t> limited;
  std::vector<std::string> places{"home"};
  // Typical walk times, indexed by the start place and then by the end place.
  std::vector<int> walk_minutes{0};
  Amounts overnight{};
  int day_minutes = 16 * 60;
  // The score that is lost by changing from one activity to another.
  float change_cost = 0;
  // The days of the longest goal, up to kDaysAheadMax.
  int days = 1;
  // The shapes of the goals in the world file. Training spends most of its time on them.
  std::vector<GoalShape> goal_shapes;

  int step_minutes() const { return activities[kWaiting].minutes; }
  // Adds the effects, and keeps each attribute in its range.
  void apply(const Amounts& effects, Amounts& amounts) const;
  // Returns the weighted sum of the gaps to the targets. Progress is a decrease in this sum.
  float distance(const Amounts& amounts, const Bounds& targets) const;
  // Returns the mean weighted size of an activity's effects, as a scale for other figures.
  float typical_effect() const;
  // Returns kUnit if the rules only ever give the attribute whole values, and otherwise 1.
  Amount grain(std::size_t attribute) const;
  // A hash of everything except the walk times, days and goal shapes. A policy stays useful when
  // only those change.
  std::uint64_t fingerprint() const;
};

}  // namespace townsfolk::learning
