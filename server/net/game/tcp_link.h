#pragma once

#include "server/net/game/game_link.h"

namespace townsfolk::net {

// Serves a connection to the game port, or tells it why not. `stream` is null once the server is
// stopping.
void serve_game_client(const ConnectionPointer& connection, stream::Stream* stream);

}  // namespace townsfolk::net
