#pragma once

#include "server/world/yaml/keys.h"

// The keys that several tables of the world file share.
namespace townsfolk::world {

inline constexpr Key kWithKey = {"with", shape::named(shape::kAny),
                                 "Values for the template's parameters, by name."};
inline constexpr Key kInterruptibleKey = {
    "interruptible", shape::kFlag,
    "Whether events, conversations and errands may take the NPC away (default true)."};
inline constexpr Key kWeekdaysKey = {
    "days", shape::kTexts,
    "The days of the week on which this applies, such as [mon, wed], mon-fri, weekdays or weekend "
    "(default every day)."};

}  // namespace townsfolk::world
