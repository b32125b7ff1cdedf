#pragma once

#include <cstdint>
#include <string_view>

namespace townsfolk::stream {

// Client ids are dense, and are reused after a client has gone.
using ClientId = std::uint32_t;

// One client's connection, on any transport. No call may block or call back into the stream.
class Link {
 public:
  virtual ~Link() = default;

  // Takes whole messages. False if too much is already queued for a peer that is not reading.
  // During Stream::send_frames(), a helper thread may call it, while others send to other links.
  virtual bool send(std::string_view bytes) = 0;
  // Starts to load the memory that send() will need.
  virtual void prefetch() const {}
  // Delivers as much queued data as it can, and disconnects. The stream never uses the link again.
  virtual void close() = 0;
  // Called for each message that is not from a director. False if the peer's address is over its
  // rate.
  virtual bool allows_message() { return true; }
};

}  // namespace townsfolk::stream
