#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>

#include "server/net/address_limits.h"
#include "server/net/refusals.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace townsfolk::net {

// What was learnt of a connection, and granted to it, as it was accepted.
struct Arrival {
  Peer peer;
  AddressBook::Pass pass;
  // Holds its place in its port's count.
  std::shared_ptr<void> port_place;
  // It comes from loopback, from a process of the user that the server runs as.
  bool own_user = false;
  // It is over a limit, and was accepted only because it may be a health probe.
  bool probe_only = false;
  // The server speaks TLS, and this peer does not.
  bool lacks_tls = false;
};

// A stream of bytes to one peer, over TCP or TLS. All that lies above it is therefore compiled
// once, and most of it without Asio. No callback is called from within the call that took it.
class Connection {
 public:
  // The bytes last until the next read. None means that the connection has ended.
  using OnBytes = std::function<void(std::string_view)>;

  Connection(Arrival arrival, Refusals& refusals)
      : arrival_(std::move(arrival)), refusals_(refusals) {}
  virtual ~Connection() = default;

  // One at a time. After close(), the callback is dropped.
  virtual void read(OnBytes on_bytes) = 0;
  // Sends what the kernel takes at once, and queues the rest. A failure shows in read().
  virtual void write(std::string_view bytes) = 0;
  // Whether too much is queued for a peer that is not reading.
  virtual bool is_backed_up() const = 0;
  virtual void when_written(std::function<void()> then) = 0;

  // Each deadline replaces the last.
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
