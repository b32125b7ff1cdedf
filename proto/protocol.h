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

// One connection's number for a thing in its view.
using Handle = std::uint32_t;

// The numbers are those on the wire.
enum class LeaveReason : std::uint8_t { kOutOfView = 1, kWentIndoors, kRemoved, kEventClosed };

// The numbers are those on the wire, where 0 is never sent: nobody is left to read it.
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
};

inline constexpr std::array<std::string_view, 12> kCloseReasonNames = {
    "disconnected", "server_stopping", "server_full", "wrong_version",
    "malformed",    "oversized",       "bad_value",   "too_many_messages",
    "silent",       "too_slow",        "not_allowed", "world_reloaded"};

constexpr std::string_view name_of(CloseReason reason) {
  const auto index = static_cast<std::size_t>(reason);
  return index < kCloseReasonNames.size() ? kCloseReasonNames[index] : "unknown";
}

struct Closing {
  CloseReason reason = CloseReason::kDisconnected;
  std::string detail;
};

}  // namespace townsfolk::proto
