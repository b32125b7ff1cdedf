#include "tools/bench/processes/loopback.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace townsfolk::bench {

LoopbackSocket::LoopbackSocket(std::uint16_t port, std::uint8_t source)
    : descriptor_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = 20};
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const int on = 1;
  setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in own{AF_INET, 0, {htonl(INADDR_LOOPBACK - 1 + source)}};
  if (bind(descriptor_, reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0 ||
      connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const int error = errno;
    close(descriptor_);
    throw std::system_error(error, std::generic_category(), "cannot connect");
  }
}

LoopbackSocket::~LoopbackSocket() { close(descriptor_); }

bool LoopbackSocket::write(std::string_view bytes) const {
  return send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string LoopbackSocket::read_some() const {
  std::string bytes(65'536, '\0');
  bytes.resize(std::max<ssize_t>(recv(descriptor_, bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

std::string LoopbackSocket::read_to_end() const {
  std::string all;
  for (std::string more = read_some(); !more.empty(); more = read_some()) all += more;
  return all;
}

std::optional<std::string> LoopbackSocket::read_arrived() const {
  std::array<char, 16'384> piece;
  for (std::string all;;) {
    const ssize_t count = recv(descriptor_, piece.data(), piece.size(), MSG_DONTWAIT);
    if (count <= 0 && all.empty() && (count == 0 || errno != EAGAIN)) return std::nullopt;
    all.append(piece.data(), std::max<ssize_t>(count, 0));
    if (count < std::ssize(piece)) return all;
  }
}

std::string http_get(std::uint16_t port, std::string_view path) {
  const LoopbackSocket connection(port);
  connection.write(
      fmt::format("GET {} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n", path));
  return connection.read_to_end();
}

}  // namespace townsfolk::bench
