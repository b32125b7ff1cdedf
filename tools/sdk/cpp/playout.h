#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tools/sdk/cpp/types.h"

namespace townsfolk::client {

// Chooses the tick to draw, from the frames' arrival times. docs/protocol.md gives the rule.
class Playout {
 public:
  void add(const FrameInfo& frame, std::int64_t now_us);
  // Call it only after add().
  double advance(const Welcome& welcome, std::int64_t now_us);
  // The last that advance() gave.
  std::optional<double> drawn_tick() const { return drawn_tick_; }

 private:
  // Each value is a frame's transit time, plus the unknown offset between the two clocks.
  std::array<double, 32> transits_s_{};
  std::size_t transit_count_ = 0;
  FrameInfo frame_;
  std::int64_t arrived_at_us_ = 0;
  std::optional<double> drawn_tick_;
  std::int64_t drawn_at_us_ = 0;
};

}  // namespace townsfolk::client
