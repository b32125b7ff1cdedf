#pragma once

#include "server/nav/level/formats/flat/grid_painter.h"
#include "server/nav/level/formats/ldtk/entities.h"

namespace townsfolk::nav::ldtk {

// A project does not state its view. This returns the reason to think that it is drawn from the
// side, or nothing.
std::optional<std::string> sign_of_side_view(const Json& definitions,
                                             const std::vector<Entity>& entities,
                                             const flat::GridPainter& ground, double cell_m);

}  // namespace townsfolk::nav::ldtk
