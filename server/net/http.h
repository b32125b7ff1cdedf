#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/net/game_link.h"

namespace townsfolk::net {

struct HttpQuery {
  // Without what follows a `?`.
  std::string_view path;
  // From this machine, and through no proxy that says so.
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

// What lies behind the HTTP port.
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
