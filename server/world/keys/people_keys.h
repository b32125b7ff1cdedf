#pragma once

#include "server/world/keys/goal_keys.h"

// The keys under `schedules` and `people`.
namespace townsfolk::world {

inline constexpr Key kRowKeys[] = {
    {"at", shape::kTimeOfDay, "The time of day at which to set out; give this or 'arrive_by'."},
    {"arrive_by", shape::kTimeOfDay, "The time of day at which to be there; give this or 'at'."},
    kWeekdaysKey,
    {"spread", shape::kDuration,
     "Each NPC is up to this much game time later, or earlier for 'arrive_by', and the same every "
     "day (default 0)."},
    {"go", shape::kText, "A place's name, home, or a tag for the nearest such place with room.",
     kRequired},
    {"do", shape::kText, "The template to run there, such as idle, stroll or sleep.", kRequired},
    kWithKey,
    kInterruptibleKey};
inline constexpr Shape kRowsShape = shape::list_of(kRowKeys, 1);

inline constexpr Key kPeopleKeys[] = {
    {"role", shape::kText, "What these NPCs are; clients choose a model by it.", kRequired},
    {"name", shape::kText, "The NPC's name, which is numbered if there is a count."},
    {"key", shape::kText,
     "A lasting name for this entry, so that it keeps its NPCs after any other edit."},
    {"count", shape::kWhole, "How many NPCs the entry makes (default 1)."},
    {"home", shape::kText, "A place's name, or a tag whose places are shared out evenly."},
    {"schedule", shape::either(shape::kText, kRowsShape),
     "A schedule's name, or its rows; give this or 'target'."},
    {"speed", shape::kNumber,
     "The mean walking speed in metres a second, from 0.1 to 8 (default 1.34)."},
    {"start", shape::named(kAmountShape),
     "First values, by attribute; each NPC draws its own from [least, most]."},
    {"target", shape::named(kBoundShape),
     "The values, by attribute, towards which these NPCs plan their own days; give this or "
     "'schedule'."},
    {"days", shape::kWhole, "The days allowed for reaching the target, up to 365 (default 1)."}};

}  // namespace townsfolk::world
