#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace townsfolk::net {

// Why a connection, token or request was refused. docs/security.md lists the reasons.
enum class Refusal : std::uint8_t {
  kTokenMissing,
  kTokenMalformed,
  kTokenSignature,
  kTokenExpired,
  kTokenClaims,
  kMetricsForbidden,
  kOrigin,
  kTlsMissing,
  kTlsFailed,
  kTlsTimeout,
  kAddressConnections,
  kAddressConnects,
  kAddressMessages,
  kPingFlood,
  kPortFull,
};

inline constexpr std::array<std::string_view, 15> kRefusalNames = {
    "token_missing",       "token_malformed",  "token_signature",  "token_expired", "token_claims",
    "metrics_forbidden",   "origin",           "tls_missing",      "tls_failed",    "tls_timeout",
    "address_connections", "address_connects", "address_messages", "ping_flood",    "port_full"};

struct Refusals {
  void count(Refusal reason) { ++counts[static_cast<std::size_t>(reason)]; }
  // Counts the refusal, and calls `on_refusal`. `detail` must hold nothing that the peer sent.
  void note(Refusal reason, std::string_view peer, std::string_view detail) {
    count(reason);
    if (on_refusal) on_refusal(kRefusalNames[static_cast<std::size_t>(reason)], peer, detail);
  }

  std::array<std::uint64_t, kRefusalNames.size()> counts{};
  std::function<void(std::string_view reason, std::string_view peer, std::string_view detail)>
      on_refusal;
};

}  // namespace townsfolk::net
