#pragma once

#include "server/world/keys/common_keys.h"

// The keys under `map` and `places`.
namespace townsfolk::world {

inline constexpr std::string_view kUpAxes[] = {"y", "z"};
inline constexpr std::string_view kBlockedWords[] = {"blocked"};
inline constexpr Shape kBlockedShape = shape::one_of(kBlockedWords);
inline constexpr Shape kCostShape = shape::either(shape::kNumber, kBlockedShape);

inline constexpr Key kMapKeys[] = {
    {"size", shape::kTwoNumbers,
     "Open ground from the origin, as [x, z] in metres; give this or 'file'."},
    {"file", shape::kText, "A level's file, relative to this file; give this or 'size'."},
    {"costs", shape::named(kCostShape),
     "For each named ground of the level, a multiplier on distance when a route is chosen, from "
     "0.1 to 100, or 'blocked' (default 1)."},
    {"main", shape::kPoint,
     "A point on the connected ground where scattered places go (default the ground that has most "
     "of the level's own places, or else the largest)."},
    {"scale", shape::kNumber, "A mesh's unit in metres, such as 0.01 for centimetres (default 1)."},
    {"up", shape::one_of(kUpAxes), "The axis of a mesh that points up (default y)."},
    {"baked", shape::kFlag,
     "Whether a mesh is a finished navmesh, which is used as it is (default false)."},
    {"slope", shape::kNumber,
     "The steepest slope of a mesh that is walked, in degrees (default 45)."},
    {"step", shape::kNumber,
     "The highest step of a mesh that is climbed, in metres (default 0.5)."},
    {"headroom", shape::kNumber,
     "The free height that the ground of a mesh needs, in metres (default 1.8)."},
    {"cell", shape::kNumber, "The metres to a grid cell or a tile of the level (default 1)."},
    {"scene", shape::kText, "The glTF scene to read, by name or number (default the file's own)."},
    {"ignore", shape::kTexts,
     "The glTF nodes and meshes that are decoration, by name; * stands for any text."},
    {"layer", shape::kText,
     "The layer that blocks the way (default one with a name such as Collision or Walls)."},
    {"world", shape::kText, "The world of an LDtk project to read (default the first)."},
    {"level", shape::kText, "One level of an LDtk project to read alone (default all of them)."},
    {"depth", shape::kWhole, "The depth of the levels of an LDtk project to read (default 0)."}};

inline constexpr Key kSlotKeys[] = {
    {"ring", shape::kWhole, "How many spectators can stand on the ring, up to 1000.", kRequired},
    {"radius", shape::kNumber, "The ring's radius in metres (default 4)."},
    {"rows", shape::kWhole,
     "How many such rings there are, 0.8 m apart; they fill from the inside (default 1)."}};

inline constexpr Key kSeatKeys[] = {
    {"at", shape::kTwoNumbers, "Where it is from the place, as [forward, right] in metres.",
     kRequired},
    {"facing", shape::kNumber,
     "The way that it faces, in degrees from the place's front (default 0)."}};

inline constexpr Key kQueueKeys[] = {
    {"spacing", shape::kNumber, "The metres from one who waits to the next (default 0.7)."},
    {"most", shape::kWhole, "One who finds so many in the line does not join it (default 200)."},
    {"patience", shape::kDuration,
     "The real time after which one who waits leaves the line (default no limit)."}};

inline constexpr std::string_view kServicePlaces[] = {"counter", "seats"};
inline constexpr Key kServiceKeys[] = {
    {"by", shape::kText, "Whoever a row sends to run this template here is a keeper.", kRequired},
    {"scene", shape::kText, "The scene that a keeper plays with each customer.", kRequired},
    {"at", shape::one_of(kServicePlaces),
     "Whether customers queue, or the keeper walks to their seats (default counter)."}};

inline constexpr Key kEventKeys[] = {
    {"when", shape::kText,
     "The event is open while someone whose schedule sent them runs this template here.",
     kRequired},
    {"reach", shape::kNumber, "NPCs within this many metres are invited (default 30)."},
    {"invite", shape::kText, "The template that spectators run in their slots (default watch)."},
    kWithKey,
    {"willingness", shape::kNumber, "The chance that an NPC accepts, from 0 to 1 (default 0.5)."}};

// A kind gives these as defaults.
inline constexpr Key kKindKeys[] = {
    {"tags", shape::kTexts,
     "Words that it shares with other places; a row that names one goes to the nearest with room."},
    {"radius", shape::kNumber,
     "An NPC has arrived within this many metres, and strolls inside them (default 0.3)."},
    {"facing", shape::kNumber, "The direction of its front, in degrees from +x towards +z."},
    {"capacity", shape::kWhole,
     "How many NPCs schedules and errands may send at once (default no limit)."},
    {"by_wall", shape::kFlag,
     "Whether scattered places are moved up to the nearest wall, and face away from it (default "
     "false)."},
    {"indoors", shape::kFlag,
     "Whether those who sleep here go in at the door and leave every view (default false)."},
    {"slots", shape::map_of(kSlotKeys), "Where spectators stand, evenly on a ring."},
    {"event", shape::map_of(kEventKeys), "A show that draws spectators to the slots."},
    {"seats", shape::list_of(kSeatKeys), "Where its users sit; their number is the capacity."},
    {"open", shape::kTimeOfDay, "The time at which it opens (default midnight)."},
    {"close", shape::kTimeOfDay, "The time at which its users leave (default midnight)."},
    {"inside", shape::kText, "The name of the place whose hours and service it shares."},
    {"queue", shape::either(shape::kEmpty, kQueueKeys),
     "Those who wait stand in a line from its front."},
    {"service", shape::map_of(kServiceKeys), "A keeper plays a scene with each customer."}};

inline constexpr Key kPlaceOwnKeys[] = {
    {"name", shape::kText, "The name by which rows refer to the place; it needs this or 'tags'."},
    {"at", shape::kPoint, "Where it is, as [x, z] or [x, y, z] in metres."},
    {"count", shape::kWhole, "In place of 'at': this many places, scattered by the seed."},
    {"route", shape::list_of(shape::kPoint, 2), "A loop of points in metres, for patrols."},
    {"is", shape::kText, "One of the world's 'kinds', whose keys are this place's defaults."}};
inline constexpr auto kPlaceKeys = join_keys(kPlaceOwnKeys, kKindKeys);

}  // namespace townsfolk::world
