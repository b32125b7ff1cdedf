#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "proto/anchor.h"

namespace townsfolk::client {

// A body's last few anchors, from which it is drawn without jumps.
class Track {
 public:
  // A new anchor is up to 10 cm off the path of the old one. The body crosses that gap during
  // this many ticks before the new one's tick, so draw at least this far behind the frames.
  static constexpr double kBlendTicks = 2;

  // If the anchor is too late for `drawn_tick`, the body goes on from where it was drawn.
  void add(const proto::Anchor& anchor, bool teleported, std::optional<double> drawn_tick = {});

  bool empty() const { return count_ == 0; }
  const proto::Anchor& latest() const { return anchors_[newest_]; }
  bool latest_teleported() const { return teleported_[newest_]; }

  // At any tick, whole or not. Before the oldest anchor kept, the body stands at that anchor.
  glm::vec3 position(double tick) const;
  // From +x towards +z.
  float heading_rad(double tick) const;

 private:
  static constexpr std::uint8_t kKept = 8;

  std::size_t index(int steps_back) const { return (newest_ + kKept - steps_back) % kKept; }
  int steps_back_to(double tick) const;
  glm::vec3 follow(double tick) const;

  std::uint8_t newest_ = 0;
  std::uint8_t count_ = 0;
  std::array<bool, kKept> teleported_{};
  std::array<proto::Anchor, kKept> anchors_;
  // The position error from the last late anchor, and the tick at which it arose.
  glm::vec3 mend_{};
  double mend_tick_ = 0;
};

}  // namespace townsfolk::client
