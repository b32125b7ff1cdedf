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
  // Counts each object once for each frame in which the byte budget delayed its changes.
  std::uint64_t updates_deferred = 0;
  std::uint64_t events_dropped = 0;
  std::uint64_t requests = 0;
  // Repeated commands, which were not carried out again.
  std::uint64_t retries = 0;
  // By proto::CloseReason.
  std::array<std::uint64_t, proto::kCloseReasonNames.size()> closes{};

  bool operator==(const Counters&) const = default;
  // Adds what another thread counted while it made and sent frames.
  void add_frame_counts(const Counters& more) {
    bytes_sent += more.bytes_sent;
    frames += more.frames;
    frames_withheld += more.frames_withheld;
    anchors_sent += more.anchors_sent;
    updates_deferred += more.updates_deferred;
    events_dropped += more.events_dropped;
  }
};

}  // namespace townsfolk::stream
