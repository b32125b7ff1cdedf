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

  // Returns the form that parse_address() reads.
  std::string text() const;
};

// Parses text such as `127.0.0.1:7400`, `localhost:7400` or `[::1]:7400`.
absl::StatusOr<Address> parse_address(std::string_view text);

// Returns the address with a numeric host. It prefers IPv4, because every client tries that.
absl::StatusOr<Address> resolve(const Address& address);
// False for a host that is not numeric.
bool is_loopback(const Address& address);

}  // namespace townsfolk::net
