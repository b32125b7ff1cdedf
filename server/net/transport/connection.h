#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>

#include "server/net/address/address_limits.h"
#include "server/net/security/refusals.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace townsfolk::net {

// What is known about a connection when it is accepted.
struct Arrival {
  Peer peer;
  AddressLimiter::Pass pass;
  // While this is held, the connection counts towards its port's limit.
  std::shared_ptr<void> port_place;
  // The connection comes from loopback, from a process of the server's own user.
  bool own_user = false;
  // The connection is over a limit, and was accepted only because it may be a health probe.
  bool probe_only = false;
  // The server speaks TLS, and this peer does not.
  bool lacks_tls = false;
};

// A byte stream to one peer, over TCP or TLS. The code above this interface is compiled once for
// both, and mostly without Asio. No callback runs inside the call that received it. Another
// thread may write to it while the network thread uses no connection and runs no callback.
class Connection {
 public:
  // The bytes are valid until the next read. Empty bytes mean that the connection has ended.
  using OnBytes = std::function<void(std::string_view)>;

  Connection(Arrival arrival, Refusals& refusals)
      : arrival_(std::move(arrival)), refusals_(refusals) {}
  virtual ~Connection() = default;

  // Only one read may be pending. After close(), its callback is dropped.
  virtual void read(OnBytes on_bytes) = 0;
  // Sends what the kernel takes at once, and queues the rest. A failure shows in read().
  virtual void write(std::string_view bytes) = 0;
  // Starts to load the memory that write() will need, without waiting for any of it.
  static void prefetch(const Connection* connection);
  // Whether too much is queued for a peer that is not reading.
  virtual bool is_backed_up() const = 0;
  virtual void when_written(std::function<void()> then) = 0;

  // Sets a deadline, which replaces any earlier one.
  virtual void hang_up_after(std::chrono::seconds wait) = 0;
  virtual void keep_open() = 0;
  // Delivers what it can of what was written, and hangs up.
  virtual void close() = 0;
  virtual void hang_up() = 0;

  virtual boost::asio::io_context& io() = 0;

  Arrival& arrival() { return arrival_; }
  void note_refusal(Refusal reason, std::string_view detail) {
    refusals_.note(reason, arrival_.peer.text(), detail);
  }
  // Charges messages to the peer's address, and counts a refusal if it has sent too many.
  bool address_allows(std::int64_t messages);

 private:
  Arrival arrival_;
  Refusals& refusals_;
};

using ConnectionPointer = std::shared_ptr<Connection>;

}  // namespace townsfolk::net
