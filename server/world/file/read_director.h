#pragma once

#include "server/world/file/loading.h"

namespace townsfolk::world {

// Reads the key `director`: what the game server's orders may need beyond what the town itself
// uses.
void read_director(Loading& loading);

}  // namespace townsfolk::world
