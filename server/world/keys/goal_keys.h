#pragma once

#include "server/world/keys/common_keys.h"

// The keys of the rules from which NPCs plan their own days.
namespace townsfolk::world {

// One number, or [least, most].
inline constexpr Shape kAmountShape = shape::either(shape::kNumber, shape::kTwoNumbers);

inline constexpr Key kBoundKeys[] = {
    {"at_least", kAmountShape,
     "The lowest value that will do; in a target, each NPC may draw its own from [least, most]."},
    {"at_most", kAmountShape,
     "The highest value that will do; in a target, each NPC may draw its own from [least, most]."}};
inline constexpr Shape kBoundShape = shape::either(kAmountShape, kBoundKeys);

// A struct attribute for the trees may have a field called `weight`, so only these two keys mark an
// attribute with a range.
inline constexpr std::string_view kRangedAttributeMarks[] = {"range", "overnight"};
inline constexpr Key kRangedAttributeKeys[] = {
    {"range", shape::kTwoNumbers, "The attribute's [least, most], at which effects stop.",
     kRequired},
    {"value", shape::kNumber,
     "The first value (default 0, or the end of the range that is nearer 0)."},
    {"weight", shape::kNumber,
     "What one unit nearer its target is worth, when targets compete (default 1)."},
    {"overnight", shape::kNumber,
     "What is added each night, for NPCs that have a goal (default 0)."},
    {"shown", shape::kFlag, "Whether clients are sent the value (default false)."}};

inline constexpr Key kActivityKeys[] = {
    {"go", shape::kTexts,
     "A place, a tag or home, or a list of them from which the planner chooses.", kRequired},
    {"do", shape::kText, "The template to run there.", kRequired},
    kWithKey,
    {"open", shape::kTimeOfDay,
     "The earliest time at which it starts (default the start of the planned day)."},
    {"close", shape::kTimeOfDay,
     "The latest time at which it finishes (default the end of the planned day)."},
    kWeekdaysKey,
    {"when", shape::kText,
     "A condition that must hold from the activity's start to its end (default true)."},
    {"lasts", shape::kDuration,
     "The game time for doing it once, from 10min (default the planning's step)."},
    {"needs", shape::named(kBoundShape),
     "What must hold at its start, by attribute; a number means at least that (default none)."},
    {"effects", shape::named(shape::kNumber),
     "What is added to each attribute when the activity is finished.", kRequired},
    kInterruptibleKey};

inline constexpr Key kPlanningKeys[] = {
    {"from", shape::kTimeOfDay, "The start of the planned day (default sunrise)."},
    {"until", shape::kTimeOfDay, "The end of the planned day (default sunset)."},
    {"step", shape::kDuration,
     "The game time of a wait, and of an activity that has no 'lasts' (default 1h)."},
    {"change_cost", shape::kNumber,
     "What turning to another activity costs (default 5% of a typical activity's weighted "
     "effects)."},
    {"variety", shape::kNumber,
     "How much the days of equal NPCs differ, from 0 to 1 (default 0.1)."},
    {"diligence", shape::kNumber,
     "What work is worth after a target is met, as a share of its worth before (default 0.15)."},
    {"effort", shape::kNumber, "Multiplies the amount of training, from 0.01 to 100 (default 1)."}};

}  // namespace townsfolk::world
