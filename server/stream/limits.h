#pragma once

#include <cstddef>
#include <cstdint>

#include "proto/ids.h"

// docs/protocol.md states these. Timeouts are counted in ticks, so that a server that was
// suspended does not wake to find every client late.
namespace townsfolk::stream {

inline constexpr int kTicksPerFrame = 2;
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

inline constexpr int kMessagesPerSecond = 200;
// What a client at half that rate has queued when its link returns just short of the timeout.
inline constexpr int kMessageBurst = 1'000;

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
