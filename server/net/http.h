#pragma once

#include <memory>

#include "server/net/network.h"
#include "server/net/socket.h"

namespace townsfolk::net {

// Answers a socket's requests until it closes or falls idle, and holds `token` until then.
void serve_http_client(Socket socket, const HttpHandler& handler, std::shared_ptr<void> token);

}  // namespace townsfolk::net
