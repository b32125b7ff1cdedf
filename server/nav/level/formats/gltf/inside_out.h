#pragma once

#include <cstddef>

#include "server/nav/level/scene.h"

namespace townsfolk::nav::gltf {

// A mesh with double-sided materials looks the same when it is inside out, so its author may not
// know that its floors face downwards. If the scene's triangles from `first` on are such a mesh,
// this turns upwards those that face downwards, and gives true. `up` is 1 for y and 2 for z.
bool mend_if_inside_out(Scene& scene, std::size_t first, int up);

}  // namespace townsfolk::nav::gltf
