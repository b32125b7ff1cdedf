#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "server/net/transport/connection.h"
#include "server/stream/link.h"

namespace townsfolk::stream {
class Stream;
}

namespace townsfolk::net {

// Connects a client's connection to the stream until either ends it. Subclasses differ in how they
// frame bytes. A pending read keeps the link alive.
class GameLink : public stream::Link, public std::enable_shared_from_this<GameLink> {
 public:
  GameLink(ConnectionPointer connection, stream::Stream& stream)
      : connection_(std::move(connection)), stream_(stream) {}

  // `local` says that the peer runs on this machine as the server's own user, and is no web page
  // from elsewhere.
  void join(bool local);

  bool send(std::string_view bytes) final;
  void prefetch() const final { Connection::prefetch(connection_.get()); }
  void close() final;
  bool allows_message() final;

 protected:
  Connection& connection() { return *connection_; }
  // Each read() ends in a call of take() or end(), unless the link is closed first.
  void take(std::string_view bytes);
  void end();

 private:
  virtual void read() = 0;
  virtual void write(std::string_view bytes) = 0;
  virtual void send_close_frame() {}

  ConnectionPointer connection_;
  stream::Stream& stream_;
  // Set while the stream knows this link.
  std::optional<stream::ClientId> client_;
};

}  // namespace townsfolk::net
