#include "server/net/exchange.h"

#include <fmt/core.h>

#include <array>

#include "server/net/socket.h"

namespace townsfolk::net {

absl::Status exchange(const Address& server, std::string_view bytes,
                      const std::function<bool(std::string_view)>& take) {
  asio::ip::tcp::iostream socket;
  socket.expires_after(std::chrono::seconds(10));
  socket.connect(server.host, std::to_string(server.port));
  socket << bytes << std::flush;
  std::array<char, 4096> input{};
  while (socket.peek() != EOF) {
    const auto count = static_cast<std::size_t>(socket.readsome(input.data(), input.size()));
    if (take({input.data(), count})) return absl::OkStatus();
  }
  return absl::UnavailableError(
      fmt::format("no answer from {}: {}", server.text(), socket.error().message()));
}

}  // namespace townsfolk::net
