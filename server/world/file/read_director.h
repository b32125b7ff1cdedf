#pragma once

#include "server/world/file/loading.h"

namespace townsfolk::world {

// The key `director`: what the game server's orders may need beyond what the town itself does.
void read_director(Loading& loading);

}  // namespace townsfolk::world
