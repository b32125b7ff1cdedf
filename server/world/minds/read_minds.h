#pragma once

#include "server/world/file/loading.h"

namespace townsfolk::world {

// Reads `minds` into World::minds. It comes after the people, and before the templates are
// finished.
void read_minds(Loading& loading);

}  // namespace townsfolk::world
