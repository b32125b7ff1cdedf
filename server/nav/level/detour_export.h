#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "server/nav/level/mesh.h"

class dtNavMesh;  // NOLINT(readability-identifier-naming): Detour's name.

namespace townsfolk::nav {

// The same polygons as one Detour tile, for comparing with Detour and DetourCrowd. Polygon p has
// the reference `getPolyRefBase(getTile(0)) + p`. Links and height detail are left out. Fails past
// Detour's limits of six sides a polygon, 32,767 polygons and 65,534 vertices.
absl::StatusOr<std::shared_ptr<dtNavMesh>> to_detour(const Mesh& mesh);

}  // namespace townsfolk::nav
