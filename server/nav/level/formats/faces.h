#pragma once

#include <vector>

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

// Cuts a face, which may be concave, into triangles with the same winding, and appends them to the
// scene. `corners` holds three or more indices of the scene's vertices.
void add_face(Scene& scene, std::vector<int> corners);

}  // namespace townsfolk::nav
