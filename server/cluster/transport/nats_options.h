#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace townsfolk::cluster {

struct NatsAddress {
  // The URLs contain no secrets, so they may be logged.
  std::vector<std::string> urls;
  // A user with no password is a token.
  std::string user;
  std::optional<std::string> password;
  bool tls = false;
};

// Parses URLs that are separated by commas. No error quotes a secret.
absl::StatusOr<NatsAddress> parse_nats_urls(std::string_view text);
// Returns the text without its users, passwords and tokens.
std::string without_secrets(std::string_view urls);

struct NatsOptions {
  NatsAddress address;
  // The paths of files. `certificate` and `key` are given together.
  std::optional<std::string> credentials;
  std::optional<std::string> authority;
  std::optional<std::string> certificate;
  std::optional<std::string> key;
};

// A setting that is not given keeps its value in JetStream.
struct StreamSettings {
  std::optional<int> replicas;
  // The limit for the three streams together.
  std::optional<std::int64_t> store_bytes;
};

}  // namespace townsfolk::cluster
