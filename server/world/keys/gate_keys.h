#pragma once

#include "server/world/yaml/keys.h"

// The keys under `gates`.
namespace townsfolk::world {

inline constexpr Key kGateKeys[] = {
    {"name", shape::kText, "The gate's name, which clients, orders and the trace use.", kRequired},
    {"at", shape::kPoint, "The middle of its opening, as [x, z] or [x, y, z] in metres.",
     kRequired},
    {"width", shape::kNumber, "The metres from one post to the other.", kRequired},
    {"facing", shape::kNumber,
     "The direction in which one walks through it, in degrees from +x towards +z (default 0)."},
    {"shut", shape::kText,
     "A condition that reads no NPC; the gate is shut while it is true (default false)."},
    {"admits", shape::kTexts, "The roles that pass while it is shut (default none)."}};

}  // namespace townsfolk::world
