#pragma once

#include "server/world/keys/calendar_keys.h"
#include "server/world/keys/gate_keys.h"
#include "server/world/keys/goal_keys.h"
#include "server/world/keys/life_keys.h"
#include "server/world/keys/mind_keys.h"
#include "server/world/keys/people_keys.h"
#include "server/world/keys/place_keys.h"
#include "server/world/trees/tree_keys.h"

// The top level of a world file, and its small sections. A section may be spread over included
// files, so no key of the top level or of such a section is marked as required.
namespace townsfolk::world {

inline constexpr Key kClockKeys[] = {
    {"start", shape::kTimeOfDay, "The time at which day 1 starts (default sunrise)."},
    {"day_length", shape::kDuration,
     "The real time that a game day takes, from 1s to 30d (default 48min)."},
    {"sunrise", shape::kTimeOfDay, "The time of sunrise (default 06:00)."},
    {"sunset", shape::kTimeOfDay, "The time of sunset (default 20:00)."},
    {"weekday", shape::kText, "The weekday of day 1 (default monday)."}};

inline constexpr Key kGreetingKeys[] = {
    {"range", shape::kNumber,
     "NPCs greet a player within this many metres, up to 20; 0 turns greetings off (default 3)."},
    {"cooldown", shape::kDuration,
     "The real time before the same NPC greets the same player again (default 60s)."},
    {"do", shape::kText,
     "The template of the greeting (default greet, or greet_in_character in a world with minds)."},
    kWithKey};

inline constexpr Key kPlayersKeys[] = {
    {"see_each_other", shape::kFlag,
     "Whether clients are sent each other's avatars (default true)."},
    {"reach", shape::kNumber,
     "A player can interact with an NPC within this many metres (default 3)."}};

inline constexpr Key kDirectorKeys[] = {
    {"spawn_room", shape::kWhole,
     "How many spawned NPCs may live at once, up to 100000 (default 1024)."},
    {"animations", shape::kTexts,
     "Animations that orders may name, besides those in the templates."},
    {"texts", shape::kTexts,
     "Texts that orders may give to attributes and parameters, besides those in the templates."}};

inline constexpr Shape kWorldAttributeShape =
    shape::map_if_it_has(kRangedAttributeMarks, kRangedAttributeKeys, kDeclarationShape);

inline constexpr Shape kSceneStepShape = shape::named(shape::kNode);
inline constexpr Shape kSceneShape = shape::list_of(kSceneStepShape, 1);

inline constexpr Key kWorldKeys[] = {
    {"format", shape::kWhole, "The version of the file's format (default 1)."},
    {"name", shape::kText, "The town's name, which clients show (default Town)."},
    {"seed", shape::kWhole, "Decides scattered places, homes and every other chance (default 0)."},
    {"include", shape::kTexts,
     "More files, or folders of files, whose keys are merged into this world."},
    {"clock", shape::map_of(kClockKeys), "The length of a day, and its times."},
    {"calendar", shape::either(shape::kEmpty, kCalendarKeys),
     "The seasons, occasions and weather."},
    {"town", shape::named(kDeclarationShape),
     "The values that the whole town shares, as $town.NAME: a first value, or {type, value, "
     "shown}."},
    {"map", shape::map_of(kMapKeys), "The ground; one of the world's files must have this."},
    {"gates", shape::list_of(kGateKeys),
     "Openings that admit only some roles while a condition holds."},
    {"kinds", shape::named(kKindKeys),
     "Kinds of place by name, each with the defaults of its places."},
    {"places", shape::list_of(kPlaceKeys), "The places that NPCs go to."},
    {"schedules", shape::named(kRowsShape),
     "Schedules by name, each a list of rows that hold until the next in time."},
    {"overrides", shape::list_of(kOverrideKeys),
     "Rules that take NPCs from their schedules while a condition holds; the first true one wins."},
    {"people", shape::list_of(kPeopleKeys),
     "The NPCs, in entries that share a role and a schedule."},
    {"groups", shape::list_of(kGroupKeys),
     "People who share a home and a schedule, and walk together."},
    {"scenes", shape::named(kSceneShape),
     "Scenes by name, each a list of steps that map each part to a tree."},
    {"templates", shape::named(kTemplateShape),
     "Your own activities by name: a tree's file, the keys of such a file, or a node."},
    {"methods", shape::named(shape::kText),
     "What each method of a behaviac tree means: a built-in word, an expression or cue."},
    {"attributes", shape::named(kWorldAttributeShape),
     "The values that every NPC has, by name: a first value, {type, value}, or {range} for goals."},
    {"activities", shape::named(kActivityKeys), "What NPCs that have a target may do, by name."},
    {"planning", shape::either(shape::kEmpty, kPlanningKeys),
     "How NPCs that have a target plan their days."},
    {"greeting", shape::map_of(kGreetingKeys), "How NPCs greet a player who comes near."},
    {"minds", shape::map_of(kMindsKeys),
     "Senses, motives, emotions, conversation and memory for some roles."},
    {"habitats", shape::list_of(kHabitatKeys),
     "The volumes of water, air or ground in which creatures live."},
    {"species", shape::list_of(kSpeciesKeys), "The kinds of creature."},
    {"players", shape::map_of(kPlayersKeys), "What players see and can reach."},
    {"director", shape::map_of(kDirectorKeys),
     "What the game server may add while the town runs."}};

}  // namespace townsfolk::world
