#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/net/address/address.h"
#include "server/net/address/address_limits.h"
#include "server/net/http/http.h"
#include "server/net/security/refusals.h"
#include "server/net/security/tls.h"
#include "server/stream/helpers.h"

namespace townsfolk::net {

// The server's sockets. They, the stream and every callback belong to the thread that calls
// run(); other threads may only post().
class Network {
 public:
  // `refusals` must outlive the network.
  Network(const AddressLimits& limits, Refusals& refusals);
  ~Network();

  // Starts the threads that help a stream to make frames and write them, so that it has `threads`
  // with the one that calls run(). TLS handshakes get half as many of their own, and at least one.
  // Call it at most once, before use_tls().
  stream::Helpers start_helpers(std::size_t threads);
  // Uses TLS for new connections on both ports. Does nothing if `context` is null.
  void use_tls(TlsContext::Pointer context);
  // Binds the game port. The host must be numeric. Returns the bound address, with the real port in
  // place of 0.
  absl::StatusOr<Address> listen_for_games(const Address& address);
  // Like listen_for_games(), for the HTTP port.
  absl::StatusOr<Address> listen_for_http(const Address& address, HttpHandler handler);
  // Starts to accept game clients, who wait in the kernel's queue until then. It also admits
  // WebSockets, including those from pages of `allowed_origins`. The stream must outlive run().
  void admit_games(stream::Stream& stream, std::vector<std::string> allowed_origins);
  // Calls the handler at the first SIGTERM, SIGINT, SIGALRM, SIGPWR or SIGXCPU.
  void on_stop_signal(std::function<void()> handler);
  // Calls `work` periodically. Once run() has begun, only its thread may call this.
  void repeat(std::chrono::milliseconds period, const std::function<void()>& work);

  void run();
  void post(std::function<void()> work);
  // Stops listening, and tells the game clients. run() ends once they have disconnected, or after a
  // second.
  void shut_down();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::net
