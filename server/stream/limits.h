#pragma once

#include <cstddef>
#include <cstdint>

#include "proto/grant.h"
#include "proto/ids.h"
#include "proto/protocol.h"

// docs/protocol.md states these. Timeouts are counted in ticks, so that a server that was
// suspended does not wake to find every client late.
namespace townsfolk::stream {

inline constexpr int kTicksPerFrame = 2;
// Under overload. With longer gaps, a heartbeat would come after clients had halted their NPCs.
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

// For all of a director's relayed views together.
inline constexpr std::size_t kRelayWindowTicks = 40;
inline constexpr std::size_t kRelayWindowBytes = 6'000'000;
// A first view costs as much as dozens of later frames, so thousands are spread over a few seconds.
inline constexpr int kViewStartsPerTickMax = 100;
// The longest Welcome or Frame: it leaves room for a Relay round it.
inline constexpr std::size_t kPayloadBytesMax = proto::kServerMessageBytesMax - 40;

struct RoleLimits {
  std::size_t message_bytes_max;
  int messages_per_second;
  // What a client at half that rate has queued when its link returns just short of the timeout.
  int message_burst;
  std::size_t unanswered_max;
  // For retries.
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
// A player's Interact and Perform.
inline constexpr std::int64_t kDeedsPerSecond = 5;
inline constexpr std::int64_t kDeedBurst = 20;
// An Allowance counts whole units, and a tick earns less than a deed.
inline constexpr std::int64_t kDeedCost = proto::kTicksPerSecond;

// How long a resume key is known after its connection has gone, and the memory for such keys'
// answers: this much for directors', and as much for the rest.
inline constexpr proto::Tick kResumeTicks = proto::Tick{300} * proto::kTicksPerSecond;
inline constexpr std::size_t kAbsentLedgersBytesMax = 32'000'000;

inline constexpr std::size_t kDirectedAvatarsMax = 20'000;
inline constexpr float kViewRangeDefaultM = 50;
// How long a player's speed is still measured from where its last connection left it.
inline constexpr proto::Tick kFootprintTicks = 30 * proto::kTicksPerSecond;
// How long avatars outlast their director's connection.
inline constexpr proto::Tick kOrphanTicks = 10 * proto::kTicksPerSecond;

// How far outside the ground's bounds an avatar may be.
inline constexpr float kBoundsApronM = 100;
inline constexpr float kAvatarSpeedMaxMS = 1'000;
// A longer move, or such a change of range, rebuilds much of a view, so these are spaced out.
inline constexpr float kJumpM = 16;
inline constexpr proto::Tick kJumpSpacingTicks = 10;
// An avatar that has not reported for this long is taken to stand where it last was.
inline constexpr proto::Tick kCoastTicks = proto::kTicksPerSecond;

inline constexpr std::size_t kTextBytesMax = 1'024;
inline constexpr std::size_t kEventsPerFrameMax = 256;
inline constexpr std::uint32_t kPlacesPerPageMax = 1'024;

}  // namespace townsfolk::stream
