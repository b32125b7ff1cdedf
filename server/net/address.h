#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace townsfolk::net {

inline constexpr std::string_view kDefaultGameAddress = "127.0.0.1:7400";
inline constexpr std::string_view kDefaultHttpAddress = "127.0.0.1:7401";

struct Address {
  std::string host;
  std::uint16_t port = 0;

  // As parse_address() reads it.
  std::string text() const;
};

// `127.0.0.1:7400`, `localhost:7400` or `[::1]:7400`.
absl::StatusOr<Address> parse_address(std::string_view text);

// The same with a numeric host. Of a name's addresses, IPv4 is the one that every client tries.
absl::StatusOr<Address> resolve(const Address& address);
// False for a host that is not numeric.
bool is_loopback(const Address& address);

}  // namespace townsfolk::net
