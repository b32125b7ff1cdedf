#include "server/net/address.h"

#include <fmt/core.h>

#include <charconv>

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

}  // namespace townsfolk::net
