#pragma once

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>
#include <memory>

#include "server/net/socket.h"

namespace townsfolk::stream {
class Stream;
}

namespace townsfolk::net {

using HttpRequest = boost::beast::http::request<boost::beast::http::string_body>;

// Answers a request for a WebSocket, and then joins it to the stream until either ends it. `token`
// is held until the socket is closed.
void serve_web_socket(Socket socket, const HttpRequest& upgrade, stream::Stream& stream,
                      bool trusted, std::shared_ptr<void> token);

}  // namespace townsfolk::net
