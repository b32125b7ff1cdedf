#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/net/address.h"
#include "server/stream/stream.h"

namespace townsfolk::net {

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// Answers a GET of a path, without its query.
using HttpHandler = std::function<HttpResponse(std::string_view path)>;

// The server's sockets. They, the stream and every callback belong to the thread that calls
// run(); other threads may only post().
class Network {
 public:
  Network();
  ~Network();

  // Each gives the address that was bound, which tells what port 0 became.
  absl::StatusOr<Address> listen_for_games(const Address& address);
  absl::StatusOr<Address> listen_for_http(const Address& address, HttpHandler handler);
  // Until this call, game clients wait in the kernel's queue. The stream must outlast run().
  // WebSockets are let in too, also from pages of these origins.
  void admit_games(stream::Stream& stream, std::vector<std::string> allowed_origins);
  // For SIGTERM and SIGINT.
  void on_stop_signal(std::function<void()> handler);

  void run();
  void post(std::function<void()> work);
  // Stops listening, tells the game clients, and ends run() once they have heard, or in a second.
  void shut_down();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::net
