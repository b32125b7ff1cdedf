#include "server/net/address/address.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>

#include <array>
#include <charconv>

#include "server/net/address/address_limits.h"

namespace townsfolk::net {

std::string Address::text() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

absl::StatusOr<Address> parse_address(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    return absl::InvalidArgumentError(fmt::format(
        "'{}' {}: write HOST:PORT, such as 127.0.0.1:7400, 0.0.0.0:7400 or [::1]:7400", text, why));
  };
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return refuse("needs both a host and a port");
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find_first_of(":/") != std::string_view::npos) {
    return refuse("is not a plain host and port");
  }
  if (host.empty()) return refuse("has no host");

  Address address{std::string(host)};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, address.port);
  if (error != std::errc() || stop != end) return refuse("has no port from 0 to 65535");
  return address;
}

absl::StatusOr<Address> resolve(const Address& address) {
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), nullptr, nullptr, &found); error != 0) {
    return absl::NotFoundError(
        fmt::format("cannot find {}: {}; give an address of this machine, such as 127.0.0.1",
                    address.host, gai_strerror(error)));
  }
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(chosen->ai_addr, chosen->ai_addrlen, host.data(), host.size(), nullptr, 0,
              NI_NUMERICHOST);
  freeaddrinfo(found);
  return Address{host.data(), address.port};
}

bool is_loopback(const Address& address) {
  const bool ipv6 = address.host.find(':') != std::string::npos;
  const std::string host = ipv6 ? address.host : "::ffff:" + address.host;
  Peer peer;
  return inet_pton(AF_INET6, host.c_str(), peer.address.data()) == 1 && peer.is_loopback();
}

}  // namespace townsfolk::net
