#pragma once

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "server/net/game/game_link.h"

namespace townsfolk::net {

using HttpRequest = boost::beast::http::request<boost::beast::http::string_body>;

// Answers a request for a WebSocket, and then joins it to the stream until either ends it.
void serve_web_socket(ConnectionPointer connection, const HttpRequest& upgrade,
                      stream::Stream& stream, bool local);

}  // namespace townsfolk::net
