#pragma once

#include <cstdint>

#include "server/nav/route/router.h"

// The cheapest route runs along the edge of a road. So that a road is used in its whole width, each
// walker has a lane: a fraction of that width, from 0 at its right to 1 at its left.
namespace townsfolk::nav {

class BlockedMesh;

inline constexpr float kMiddleLane = 0.5F;

float personal_lane(std::uint64_t seed, std::uint32_t id);

// Moves a route into a lane wherever it follows the edge of costlier ground, and updates its
// length. The route is on the whole mesh. On a level without costs this does nothing.
void keep_to_lane(const Mesh& whole, float lane, Route& route, const BlockedMesh* blocks = nullptr);

}  // namespace townsfolk::nav
