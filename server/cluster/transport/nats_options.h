#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace townsfolk::cluster {

struct NatsAddress {
  // With no secret in them, so they may be logged.
  std::vector<std::string> urls;
  // A user with no password is a token.
  std::string user;
  std::optional<std::string> password;
  bool tls = false;
};

// Of URLs between commas. No error quotes a secret.
absl::StatusOr<NatsAddress> parse_nats_urls(std::string_view text);
// The same text with its users, passwords and tokens left out.
std::string without_secrets(std::string_view urls);

struct NatsOptions {
  NatsAddress address;
  // Files. The last two go together.
  std::optional<std::string> credentials;
  std::optional<std::string> authority;
  std::optional<std::string> certificate;
  std::optional<std::string> key;
};

// A setting that is not given stays as JetStream has it.
struct StreamSettings {
  std::optional<int> replicas;
  // The limit for the three streams together.
  std::optional<std::int64_t> store_bytes;
};

}  // namespace townsfolk::cluster
