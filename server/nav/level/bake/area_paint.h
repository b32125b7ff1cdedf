#pragma once

#include <Recast.h>

#include <cstdint>
#include <span>

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

// Gives each voxel of ground the area of the highest of these floor triangles at its centre.
// Recast's own rule, that the highest id wins, would let a river block the bridge above it. Blocked
// ground becomes RC_NULL_AREA, and plain ground stays RC_WALKABLE_AREA.
void paint_areas(const Scene& scene, std::span<const std::uint32_t> floors,
                 rcCompactHeightfield& ground);

}  // namespace townsfolk::nav
