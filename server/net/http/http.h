#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/net/game/game_link.h"

namespace townsfolk::net {

struct HttpQuery {
  // The path, without its query string.
  std::string_view path;
  // The request comes from this machine, and has no proxy header.
  bool local = false;
  // From `Authorization: Bearer`.
  std::string_view token;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// Answers a GET.
using HttpHandler = std::function<HttpResponse(const HttpQuery&)>;

// The handlers and settings of the HTTP port.
struct HttpSite {
  HttpHandler handler;
  // For WebSockets: null until games are admitted, and once the server is stopping.
  stream::Stream* stream = nullptr;
  std::vector<std::string> allowed_origins;
  // A WebSocket counts as a connection to the game port.
  std::weak_ptr<void> game_port_place;
};

// Answers a connection's requests until it closes or falls idle.
void serve_http_client(ConnectionPointer connection, const HttpSite& site);

}  // namespace townsfolk::net
