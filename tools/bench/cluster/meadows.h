#pragma once

#include <string>
#include <vector>

#include "tools/bench/clusters/onlooker.h"

namespace townsfolk::bench {

// Two round meadows, in which everyone strolls. Cut in two, the town has one in each district, and
// nobody crosses.
inline constexpr float kMeadowRadiusM = 400;
inline constexpr glm::vec3 kWestMeadow{512, 0, 512};

// NPC 0 is one more, who stands in the middle of the west meadow.
std::string meadows_world(int west_npcs, int east_npcs);

// Spectators at the same hundred spots of the west meadow, whatever their number. Each spot is
// taken twice running, so that each of two gateways has them all.
std::vector<Seat> meadow_seats(int seat_count, float range_m);

}  // namespace townsfolk::bench
