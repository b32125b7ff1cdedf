#pragma once

#include "server/world/yaml/keys.h"

// Every key of a test file and of an orders file.
namespace townsfolk::scenario {

namespace shape = world::shape;

inline constexpr world::Key kOrderKeys[] = {
    {"order", shape::named(shape::kAny),
     "A director's order in Protobuf's JSON form, or set_clock.", world::kRequired},
    {"at", shape::kTimeOfDay, "The time of day of the order (default the start of the run)."},
    {"day", shape::kWhole, "The day of the order (default the first on which 'at' comes)."}};
// This is also the shape of a whole orders file.
inline constexpr world::Shape kOrderList = shape::list_of(kOrderKeys);

inline constexpr world::Key kStateKeys[] = {
    {"at", shape::kText, "The NPC has arrived at this place, tag or own place, or at 'home'."},
    {"doing", shape::kText, "The NPC runs this template, or has paused it for a scene or a visit."},
    {"indoors", shape::kFlag, "Whether the NPC is indoors."},
    {"outdoors", shape::kFlag, "Whether the NPC is out of doors."},
    {"late", shape::kDuration,
     "The NPC is later than this for the 'arrive_by' of a row, or has missed a row."},
    {"that", shape::kText, "This condition is true for the NPC."}};
inline constexpr std::string_view kStateWords[] = {"indoors", "outdoors"};
inline constexpr world::Shape kStateWord = shape::one_of(kStateWords);
inline constexpr world::Shape kState = shape::either(kStateWord, kStateKeys);

inline constexpr world::Key kExpectationKeys[] = {
    {"someone", kState, "At least one of the chosen NPCs is in this state."},
    {"everyone", kState, "Each of the chosen NPCs is in this state."},
    {"nobody", kState, "None of the chosen NPCs is in this state."},
    {"count", kState,
     "The number of chosen NPCs in this state is within 'at_least' and 'at_most'."},
    {"town", shape::kText, "This condition about town values, the calendar or the clock is true."},
    {"at_least", shape::kWhole, "The lowest number that 'count' allows (default 0)."},
    {"at_most", shape::kWhole, "The highest number that 'count' allows (default no limit)."},
    {"only", shape::kTexts, "Chooses only the NPCs that have one of these roles or names."},
    {"except", shape::kTexts, "Leaves out the NPCs that have one of these roles or names."},
    {"where", shape::kText, "Chooses only the NPCs for which this condition is true."},
    {"from", shape::kTimeOfDay, "The time of day at which checking starts (default midnight)."},
    {"until", shape::kTimeOfDay, "The time of day at which checking stops (default midnight)."},
    {"at", shape::kTimeOfDay, "The one time of day at which the expectation is checked."},
    {"day", shape::one_or_more(shape::kWhole),
     "The days on which the expectation is checked (default every day)."},
    {"when", shape::kText,
     "The expectation is checked only while this condition about the town is true."},
    {"grace", shape::kDuration,
     "The game time by which checking is put off, each time that it would start (default 0)."},
    {"sometime", shape::kFlag,
     "Whether the expectation need hold at only one of the checked moments (default false)."},
    {"name", shape::kText, "What a failure calls this expectation."}};

inline constexpr world::Key kTestKeys[] = {
    {"name", shape::kText, "What the test shows, in one line that no other test of the file has.",
     world::kRequired},
    {"day", shape::kWhole, "The day of the calendar on which the town starts (default 1)."},
    {"start", shape::kTimeOfDay, "The time of day at which the town starts (default the world's)."},
    {"seed", shape::kWhole, "The seed of all choices (default the world's)."},
    {"for", shape::kDuration, "How much game time the town runs for.", world::kRequired},
    {"orders", kOrderList, "The orders that are given during the run, as in an orders file."},
    {"expect", shape::list_of(kExpectationKeys, 1), "The expectations, all of which must hold.",
     world::kRequired}};

inline constexpr world::Key kTestFileKeys[] = {
    {"tests", shape::list_of(kTestKeys, 1), "The tests, each of which runs a new town.",
     world::kRequired},
    {"format", shape::kWhole, "The version of the file's format (default 1)."}};

}  // namespace townsfolk::scenario
