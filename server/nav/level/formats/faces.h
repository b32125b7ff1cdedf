#pragma once

#include <vector>

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

// Cuts a face, which may be concave, into triangles with the same winding, and appends them to the
// scene. `corners` holds three or more indices of the scene's vertices.
void add_face(Scene& scene, std::vector<int> corners);

// `costs` may name a material with or without the number that Blender gives a copy, as in Mud.001.
AreaId area_of_material(std::string_view name, Areas& areas);

}  // namespace townsfolk::nav
