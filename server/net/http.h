#pragma once

#include <memory>

#include "server/net/network.h"
#include "server/net/socket.h"

namespace townsfolk::net {

// What lies behind the HTTP port.
struct HttpSite {
  HttpHandler handler;
  // For WebSockets: null until games are admitted, and once the server is stopping.
  stream::Stream* stream = nullptr;
  std::vector<std::string> allowed_origins;
  // What a WebSocket holds in place of its HTTP connection's token.
  std::weak_ptr<void> game_token;
};

// Answers a socket's requests until it closes or falls idle, and holds `token` until then.
void serve_http_client(Socket socket, const HttpSite& site, std::shared_ptr<void> token);

}  // namespace townsfolk::net
