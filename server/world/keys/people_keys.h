#pragma once

#include "server/world/keys/goal_keys.h"

// The keys under `schedules`, `overrides` and `people`.
namespace townsfolk::world {

inline constexpr std::string_view kIfFullChoices[] = {"wait", "skip"};
inline constexpr Key kIfFullKey = {
    "if_full", shape::one_of(kIfFullChoices),
    "Whether the NPC waits for room at a full place, or does not go (default wait)."};

inline constexpr Key kAlternativeKeys[] = {
    {"go", shape::kText, "A place's name, a tag, home or an own place (default the row's)."},
    {"do", shape::kText, "The template to run there (default the row's)."},
    kWithKey,
    {"weight", shape::kNumber, "How likely this alternative is, beside the others (default 1)."},
    {"when", shape::kText,
     "A condition; the alternative is drawn only if it is true (default true)."},
    kIfFullKey,
    kInterruptibleKey};

inline constexpr Key kRowKeys[] = {
    {"at", shape::kTimeOfDay, "The time of day at which to set out; give this or 'arrive_by'.",
     kRequired, "arrive_by"},
    {"arrive_by", shape::kTimeOfDay, "The time of day at which to be there; give this or 'at'."},
    kWeekdaysKey,
    {"spread", shape::kDuration,
     "Each NPC is up to this much game time later, or earlier for 'arrive_by', and the same every "
     "day (default 0)."},
    {"jitter", shape::kDuration, "Like 'spread', but drawn again each day (default 0)."},
    {"when", shape::kText,
     "A condition; the row fires only if it is true at the row's time (default true)."},
    {"go", shape::kText,
     "A place's name, home, an own place, or a tag for the nearest such place with room.",
     kRequired, "one_of"},
    {"do", shape::kText, "The template to run there, such as idle, stroll or sleep.", kRequired,
     "one_of"},
    kWithKey,
    {"one_of", shape::list_of(kAlternativeKeys, 1),
     "Alternatives of 'go', 'do' and 'with', of which each NPC draws one each day."},
    kIfFullKey,
    kInterruptibleKey};
inline constexpr Shape kRowsShape = shape::list_of(kRowKeys, 1);

inline constexpr Key kOverrideKeys[] = {
    {"name", shape::kText, "The override's name, which explain and the trace show.", kRequired},
    {"when", shape::kText,
     "A condition; the override takes NPCs from their schedule while it is true.", kRequired},
    {"only", shape::kTexts, "The roles that it takes (default all); give this or 'except'."},
    {"except", shape::kTexts,
     "The roles that it does not take (default none); give this or 'only'."},
    {"go", shape::kText,
     "A place's name, home, an own place, or a tag for the nearest such place with room.",
     kRequired},
    {"do", shape::kText, "The template to run there.", kRequired},
    kWithKey,
    {"spread", shape::kDuration, "Each NPC is taken up to this much game time later (default 0)."},
    {"force", shape::kFlag,
     "Whether it also takes those who are indoors or on a row that is not interruptible (default "
     "false)."}};

inline constexpr Key kRoleKey = {
    "role", shape::kText, "What these NPCs are; clients choose a model by it.", kRequired, "from"};
inline constexpr Key kPersonNameKey = {"name", shape::kText,
                                       "The NPC's name, which is numbered if there is a count."};
inline constexpr Key kEntryKey = {
    "key", shape::kText,
    "A lasting name for this entry, so that it keeps its NPCs after any other edit."};
inline constexpr Key kSpeedKey = {
    "speed", shape::kNumber,
    "The mean walking speed in metres a second, from 0.1 to 8 (default 1.34)."};
inline constexpr Key kBodyRadiusKey = {
    "radius", shape::kNumber,
    "The body's radius in metres, for routes and avoidance, from 0.1 to 1 (default 0.25)."};
inline constexpr Key kStartKey = {
    "start", shape::named(shape::kAny),
    "First values, by attribute; each NPC draws its own from [least, most] or from a list of "
    "texts."};

inline constexpr Key kPeopleKeys[] = {
    kRoleKey,
    kPersonNameKey,
    kEntryKey,
    {"count", shape::kWhole, "How many NPCs the entry makes (default 1)."},
    {"home", shape::kText, "A place's name, or a tag whose places are shared out evenly."},
    {"schedule", shape::either(shape::kText, kRowsShape),
     "A schedule's name, or its rows; give this or 'target'."},
    kSpeedKey,
    kBodyRadiusKey,
    kStartKey,
    {"target", shape::named(kBoundShape),
     "The values, by attribute, towards which these NPCs plan their own days; give this or "
     "'schedule'."},
    {"days", shape::kWhole, "The days allowed for reaching the target, up to 365 (default 1)."},
    {"from", shape::kText,
     "A CSV file with one NPC in each row, relative to this file; the entry's other keys are the "
     "defaults."},
    {"own", shape::named(shape::kText),
     "Gives each NPC a lasting place of a tag, under a name that rows can go to, as in {work: "
     "workshop}."},
    {"present", shape::kText,
     "A condition; the NPC is in the town only while it is true (default true)."},
    {"in_company", shape::kNumber,
     "The share of these NPCs that go about in lasting twos and threes (default 0)."}};

inline constexpr Shape kMemberCountShape = shape::either(shape::kWhole, shape::kTwoNumbers);
inline constexpr Key kMemberKeys[] = {
    kRoleKey,
    kPersonNameKey,
    kEntryKey,
    {"count", kMemberCountShape,
     "How many each group has, or [least, most] from which each draws (default 1)."},
    kSpeedKey,
    kBodyRadiusKey,
    kStartKey,
    {"instead", shape::named(shape::kText),
     "For a template of the group's schedule, another that these members run."}};

inline constexpr std::string_view kNamedFormations[] = {"abreast"};
inline constexpr Key kColumnFormationKeys[] = {
    {"column", shape::kWhole, "How many walk side by side, up to 8.", kRequired}};
inline constexpr Shape kNamedFormationShape = shape::one_of(kNamedFormations);
inline constexpr Shape kOffsetsShape = shape::list_of(shape::kTwoNumbers);
inline constexpr Shape kNameOrOffsetsShape = shape::either(kNamedFormationShape, kOffsetsShape);
inline constexpr Key kGroupKeys[] = {
    {"name", shape::kText, "What these groups are called, such as family.", kRequired},
    {"count", shape::kWhole, "How many such groups there are (default 1)."},
    {"home", shape::kText, "A place's name, or a tag; the members of a group share one home."},
    {"own", shape::named(shape::kText),
     "Gives each group a lasting place of a tag, under a name that rows can go to."},
    {"present", shape::kText,
     "A condition; the members are in the town only while it is true (default true)."},
    {"people", shape::list_of(kMemberKeys, 1),
     "The members of each group, up to 64; the first is the leader.", kRequired},
    {"schedule", shape::either(shape::kText, kRowsShape), "A schedule's name, or its rows.",
     kRequired},
    {"formation", shape::either(kNameOrOffsetsShape, kColumnFormationKeys),
     "abreast, {column: N}, or [forward, right] from the leader for each member (default "
     "abreast)."},
    {"pace", shape::kNumber, "Times the speed of the slowest member, from 0.1 to 4 (default 1)."}};

}  // namespace townsfolk::world
