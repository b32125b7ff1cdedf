#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace townsfolk::proto {

inline constexpr std::uint32_t kProtocolVersion = 1;
// Neither counts the length prefix. Above 64 KB, some engines' WebSockets break.
inline constexpr std::size_t kServerMessageBytesMax = 64'000;
inline constexpr std::size_t kClientMessageBytesMax = 4'096;
inline constexpr std::size_t kDirectorMessageBytesMax = 64'000;

// Directors and tokens choose avatars' ids up to this. The server numbers its guests above it.
inline constexpr std::uint32_t kAvatarIdChosenMax = INT32_MAX;

// One connection's number for a thing in its view.
using Handle = std::uint32_t;

// The numbers are those on the wire.
enum class LeaveReason : std::uint8_t {
  kOutOfView = 1,
  kWentIndoors,
  kRemoved,
  kEventClosed,
  kOldAge,
  kStarved,
  kEaten,
  kEmigrated
};
enum class EnterReason : std::uint8_t { kIntoView, kCameOut, kSpawned, kBorn };

// The numbers are those on the wire, where 0 is never sent, because the client has already gone.
enum class CloseReason : std::uint8_t {
  kDisconnected,
  kServerStopping,
  kServerFull,
  kWrongVersion,
  kMalformed,
  kOversized,
  kBadValue,
  kTooManyMessages,
  kSilent,
  kTooSlow,
  kNotAllowed,
  kWorldReloaded,
  kBadToken,
  kTokenExpired,
  kReplaced,
  kTooManyConnections,
};

inline constexpr std::array<std::string_view, 16> kCloseReasonNames = {
    "disconnected", "server_stopping", "server_full", "wrong_version",
    "malformed",    "oversized",       "bad_value",   "too_many_messages",
    "silent",       "too_slow",        "not_allowed", "world_reloaded",
    "bad_token",    "token_expired",   "replaced",    "too_many_connections"};

constexpr std::string_view name_of(CloseReason reason) {
  const auto index = static_cast<std::size_t>(reason);
  return index < kCloseReasonNames.size() ? kCloseReasonNames[index] : "unknown";
}

struct Closing {
  CloseReason reason = CloseReason::kDisconnected;
  std::string detail;
};

}  // namespace townsfolk::proto
