#pragma once

#include <absl/status/statusor.h>

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

inline constexpr std::size_t kWeldTrianglesMax = 500'000;

// Makes a mesh from the triangles of a finished navmesh, without shrinking it. They may be wound
// either way and need not share vertices. Edges that lie along each other, seen from above, are
// joined if their heights differ by no more than `step_m`.
absl::StatusOr<Mesh> weld_scene(const Scene& scene, float step_m);

}  // namespace townsfolk::nav
