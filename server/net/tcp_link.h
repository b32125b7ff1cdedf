#pragma once

#include <memory>

#include "server/net/socket.h"
#include "server/stream/stream.h"

namespace townsfolk::net {

// Joins a socket to the stream until either ends it. `token` is held until the socket is closed.
void serve_game_client(Socket socket, stream::Stream& stream, std::shared_ptr<void> token);

}  // namespace townsfolk::net
