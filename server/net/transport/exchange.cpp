#include "server/net/transport/exchange.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <utility>

#include "server/net/transport/socket.h"

namespace townsfolk::net {

absl::Status exchange(const Address& server, const TlsContext* tls, std::string_view bytes,
                      const std::function<bool(std::string_view)>& take) {
  asio::ip::tcp::iostream socket;
  socket.expires_after(std::chrono::seconds(10));
  socket.connect(server.host, std::to_string(server.port));
  std::optional<TlsSession> session;
  if (tls != nullptr) session.emplace(*tls, server.host).write(bytes);
  socket << (session ? session->take_output() : std::string(bytes)) << std::flush;
  std::array<char, 4096> input{};
  while (socket.peek() != EOF) {
    std::string received(input.data(), socket.readsome(input.data(), input.size()));
    absl::Status status;
    if (session) {
      status = session->feed(std::exchange(received, {}), received);
      socket << session->take_output() << std::flush;
    }
    if (take(received)) return absl::OkStatus();
    if (!status.ok()) return status;
  }
  const bool timed_out = socket.expiry() <= std::chrono::steady_clock::now();
  return {timed_out ? absl::StatusCode::kDeadlineExceeded : absl::StatusCode::kUnavailable,
          fmt::format("no answer from {}: {}", server.text(), socket.error().message())};
}

}  // namespace townsfolk::net
