#pragma once

#include <string>

#include "server/world/rules/world.h"

namespace townsfolk::report {

// Draws what was understood of a level, as SVG: a map for each floor, with the ground by cost, the
// islands that cannot be reached, the links, the gates and the places. It needs only the world's
// mesh.
std::string draw_ground_picture(const world::World& world);

}  // namespace townsfolk::report
