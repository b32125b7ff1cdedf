#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "server/stream/link.h"
#include "tests/whole/dice.h"

namespace townsfolk::whole {

// A connection in memory. Like TCP it keeps bytes in order, and may split them anywhere.
struct Wire final : stream::Link {
  static constexpr std::size_t kQueueBytesMax = 30'000;

  bool send(std::string_view bytes) override {
    demand(!ended, "the server wrote to a link that it had closed");
    if (to_client.size() > kQueueBytesMax) return false;
    to_client += bytes;
    return true;
  }
  void close() override {
    demand(!ended, "the server closed a link twice");
    ended = true;
  }

  std::string to_server;
  std::string to_client;
  // Empty until the server has accepted the connection.
  std::optional<stream::ClientId> id;
  // The client has gone, and the server will hear of it after `to_server`.
  bool hung_up = false;
  // The server has closed the connection, or has died.
  bool ended = false;
};

// Takes all of a queue, or in a storm sometimes only a part.
inline std::string take_some(std::string& queue, bool stormy, Dice& dice) {
  const std::size_t count = stormy && dice.one_in(5) ? dice.below(queue.size() + 1) : queue.size();
  std::string taken = queue.substr(0, count);
  queue.erase(0, count);
  return taken;
}

}  // namespace townsfolk::whole
