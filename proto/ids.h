#pragma once

#include <cstdint>

namespace townsfolk::proto {

inline constexpr int kTicksPerSecond = 20;

using Tick = std::int64_t;
// Permanent, and never reused. Those of the world file are dense from 0.
using NpcId = std::uint32_t;
// From 1, and never reused while a server runs. Avatars and NPCs are numbered apart.
using AvatarId = std::uint32_t;
// An index into WorldInfo::places.
using PlaceId = std::uint32_t;
// An index into one of WorldInfo's tables of names.
using NameId = std::uint16_t;

inline constexpr AvatarId kNoAvatar = 0;
// Creatures and spawned NPCs are numbered from here. Their ids are too many to index an array by.
inline constexpr NpcId kFirstSpawnedId = 1U << 22;
inline constexpr NpcId kNoNpc = UINT32_MAX;

}  // namespace townsfolk::proto
