#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/token_bucket.h"
#include "proto/ids.h"
#include "server/stream/limits.h"

namespace townsfolk::stream {

// The frames that a client has not acknowledged. The kernel alone would buffer megabytes for a
// reader that has stopped, and hide minutes of lag.
template <std::size_t kFramesMax, std::size_t kBytesMax>
class Window {
 public:
  // 0 if the window is full. The last frame may exceed the room.
  std::size_t room_bytes() const {
    return count_ == kFramesMax ? 0 : kBytesMax - std::min(bytes_, kBytesMax);
  }
  // 0 if nothing is outstanding.
  proto::Tick longest_wait(proto::Tick now) const {
    return count_ == 0 ? 0 : now - frames_[oldest_].tick;
  }

  void sent(proto::Tick tick, std::size_t bytes) {
    // A tick's relays go in several writes, and the Ack of the first covers them all.
    if (tick <= acknowledged_) return;
    if (count_ == 0 || newest().tick != tick) {
      ++count_;
      newest() = {tick, 0};
    }
    newest().bytes += bytes;
    bytes_ += bytes;
  }
  void acknowledge(proto::Tick tick) {
    acknowledged_ = std::max(acknowledged_, tick);
    for (; count_ > 0 && frames_[oldest_].tick <= tick; --count_) {
      bytes_ -= frames_[oldest_].bytes;
      oldest_ = (oldest_ + 1) % kFramesMax;
    }
  }

 private:
  struct Frame {
    proto::Tick tick;
    std::size_t bytes;
  };

  Frame& newest() { return frames_[(oldest_ + count_ - 1) % kFramesMax]; }

  proto::Tick acknowledged_ = -1;
  std::size_t oldest_ = 0;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::array<Frame, kFramesMax> frames_{};
};

using FrameWindow = Window<kWindowFrames, kWindowBytes>;
using RelayWindow = Window<kRelayWindowTicks, kRelayWindowBytes>;

// A rate limit that refills with the ticks.
using TickBucket = base::TokenBucket<proto::kTicksPerSecond>;

}  // namespace townsfolk::stream
