#pragma once

#include <string>
#include <vector>

#include "tools/bench/clusters/onlooker.h"

namespace townsfolk::bench {

// Two round meadows, in which everyone strolls. With two districts, each has one meadow, and nobody
// crosses.
inline constexpr float kMeadowRadiusM = 400;
inline constexpr glm::vec3 kWestMeadow{512, 0, 512};

// NPC 0 is an extra one, who stands in the middle of the west meadow.
std::string meadows_world(int west_npcs, int east_npcs);

// Any number of spectators at the same hundred spots of the west meadow. Each spot is used twice in
// a row, so that each of two gateways has all the spots.
std::vector<Seat> meadow_seats(int seat_count, float range_m);

}  // namespace townsfolk::bench
