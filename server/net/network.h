#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/net/address.h"
#include "server/net/address_limits.h"
#include "server/net/http.h"
#include "server/net/refusals.h"
#include "server/net/tls.h"

namespace townsfolk::net {

// The server's sockets. They, the stream and every callback belong to the thread that calls
// run(); other threads may only post().
class Network {
 public:
  // `refusals` must outlast it.
  Network(const AddressLimits& limits, Refusals& refusals);
  ~Network();

  // For both ports' connections from now on.
  void use_tls(TlsContext::Pointer context);
  // Each takes a numeric host, and gives the address that was bound, with what port 0 became.
  absl::StatusOr<Address> listen_for_games(const Address& address);
  absl::StatusOr<Address> listen_for_http(const Address& address, HttpHandler handler);
  // Until this call, game clients wait in the kernel's queue. The stream must outlast run().
  // WebSockets are let in too, also from pages of these origins.
  void admit_games(stream::Stream& stream, std::vector<std::string> allowed_origins);
  // For the first SIGTERM, SIGINT, SIGALRM, SIGPWR or SIGXCPU.
  void on_stop_signal(std::function<void()> handler);
  // Over and over. Once run() has begun, only its thread may call this.
  void repeat(std::chrono::milliseconds period, const std::function<void()>& work);

  void run();
  void post(std::function<void()> work);
  // Stops listening, tells the game clients, and ends run() once they have heard, or in a second.
  void shut_down();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::net
