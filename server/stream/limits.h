#pragma once

#include <cstddef>
#include <cstdint>

#include "proto/grant.h"
#include "proto/ids.h"
#include "proto/protocol.h"

// docs/protocol.md states these limits. Timeouts are counted in ticks, so that a server that was
// suspended does not time out every client when it resumes.
namespace townsfolk::stream {

inline constexpr int kTicksPerFrame = 2;
// The most under overload. With longer gaps, clients would halt their NPCs before a heartbeat came.
inline constexpr int kTicksPerFrameMax = 8;
inline constexpr proto::Tick kHeartbeatTicks = proto::kTicksPerSecond;
inline constexpr proto::Tick kCalendarTicks = 5 * proto::kTicksPerSecond;

inline constexpr proto::Tick kHelloTimeoutTicks = 5 * proto::kTicksPerSecond;
inline constexpr proto::Tick kSilenceTimeoutTicks = 10 * proto::kTicksPerSecond;
inline constexpr proto::Tick kAckTimeoutTicks = 10 * proto::kTicksPerSecond;

inline constexpr std::size_t kWindowFrames = 20;
inline constexpr std::size_t kWindowBytes = 256'000;

inline constexpr std::uint32_t kBytesPerSecondMin = 2'000;
inline constexpr std::uint32_t kBytesPerSecondDefault = 128'000;
inline constexpr std::uint32_t kBytesPerSecondMax = 512'000;

// The window that all of a director's relayed views share.
inline constexpr std::size_t kRelayWindowTicks = 40;
inline constexpr std::size_t kRelayWindowBytes = 6'000'000;
// A first view costs as much as dozens of later frames, so thousands of starts are spread over a
// few seconds.
inline constexpr int kViewStartsPerTickMax = 100;
// The longest Welcome or Frame. It leaves room to wrap one in a Relay.
inline constexpr std::size_t kPayloadBytesMax = proto::kServerMessageBytesMax - 40;

struct RoleLimits {
  std::size_t message_bytes_max;
  int messages_per_second;
  // Enough for a client that sends at half that rate, and whose link stalls until just before the
  // timeout.
  int message_burst;
  std::size_t unanswered_max;
  // The size of the client's RetryCache.
  std::size_t commands_kept;
  std::size_t answer_bytes_kept;
};
inline constexpr RoleLimits kGuestLimits{proto::kClientMessageBytesMax, 200, 1'000, 16, 64, 20'000};
inline constexpr RoleLimits kDirectorLimits{
    proto::kDirectorMessageBytesMax, 20'000, 100'000, 4'096, 16'384, 2'000'000};
constexpr const RoleLimits& limits_of(proto::Role role) {
  return role == proto::Role::kDirector ? kDirectorLimits : kGuestLimits;
}
inline constexpr std::size_t kBytesPerMessageCounted = 1'024;
// The rate limit on a player's orders, such as Interact and Perform.
inline constexpr std::int64_t kPlayerOrdersPerSecond = 5;
inline constexpr std::int64_t kPlayerOrderBurst = 20;

// How long a resume key is remembered after its connection has ended.
inline constexpr proto::Tick kResumeTicks = proto::Tick{300} * proto::kTicksPerSecond;
// The memory for the answers of such keys. Directors have this much, and all others as much again.
inline constexpr std::size_t kDisconnectedRetryBytesMax = 32'000'000;

inline constexpr std::size_t kDirectedAvatarsMax = 20'000;
inline constexpr float kViewRangeDefaultM = 50;
// How long a player's speed is still measured from where its last connection left it.
inline constexpr proto::Tick kLastPositionTicks = 30 * proto::kTicksPerSecond;
// How long avatars stay after their director's connection has ended.
inline constexpr proto::Tick kOrphanTicks = 10 * proto::kTicksPerSecond;

// How far outside the ground's bounds an avatar may be.
inline constexpr float kBoundsApronM = 100;
inline constexpr float kAvatarSpeedMaxMS = 1'000;
// A longer move, or such a change of range, rebuilds much of a view, so jumps are spaced out.
inline constexpr float kJumpM = 16;
inline constexpr proto::Tick kJumpSpacingTicks = 10;
// An avatar that has not reported for this long is taken to stand where it last was.
inline constexpr proto::Tick kCoastTicks = proto::kTicksPerSecond;

inline constexpr std::size_t kTextBytesMax = 1'024;
// A client whose next frame is later than this misses an NPC's event.
inline constexpr proto::Tick kEventLifeTicks = 2 * proto::kTicksPerSecond;
inline constexpr std::uint32_t kPlacesPerPageMax = 1'024;

}  // namespace townsfolk::stream
