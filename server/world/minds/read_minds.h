#pragma once

#include <string_view>

#include "server/world/file/loading.h"

namespace townsfolk::world {

// Gives the text of defaults.yaml.
std::string_view built_in_minds();

// Reads `minds` into World::minds. Call it after the people are read, and before the templates are
// finished.
void read_minds(Loading& loading);

}  // namespace townsfolk::world
