#pragma once

#include <cstdint>
#include <string_view>

namespace townsfolk::stream {

// Dense, and used again once a client has gone.
using ClientId = std::uint32_t;

// One client's connection, whatever carries it. No call may block or call the stream back.
class Link {
 public:
  virtual ~Link() = default;

  // Takes whole messages. False if too much is already queued for a peer that is not reading.
  virtual bool send(std::string_view bytes) = 0;
  // Delivers what it can of what was sent, and hangs up. The stream has forgotten this link.
  virtual void close() = 0;
  // Asked for each message but a director's. False if the peer's address is over its rate.
  virtual bool allows_message() { return true; }
};

}  // namespace townsfolk::stream
