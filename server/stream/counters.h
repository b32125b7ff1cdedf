#pragma once

#include <array>
#include <cstdint>

#include "proto/protocol.h"

namespace townsfolk::stream {

// Totals since the start. Samples of the true state, and requests for them, count toward no bytes.
struct Counters {
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t frames = 0;
  // Frames not made, because the client's window was full.
  std::uint64_t frames_withheld = 0;
  std::uint64_t enters = 0;
  std::uint64_t leaves = 0;
  std::uint64_t anchors_sent = 0;
  // One for each thing and frame that a byte budget kept apart.
  std::uint64_t updates_deferred = 0;
  std::uint64_t events_dropped = 0;
  std::uint64_t requests = 0;
  // Commands that came again, and were not carried out again.
  std::uint64_t retries = 0;
  // By proto::CloseReason.
  std::array<std::uint64_t, proto::kCloseReasonNames.size()> closes{};
};

}  // namespace townsfolk::stream
