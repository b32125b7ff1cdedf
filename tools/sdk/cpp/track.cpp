#include "tools/sdk/cpp/track.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::client {
namespace {

// The position error from a late anchor fades out over this many ticks.
constexpr double kMendTicks = 6;

double ticks_after(const proto::Anchor& anchor, double tick) {
  const double whole = std::floor(tick);
  return proto::ticks_since(anchor, static_cast<proto::Tick>(whole)) + (tick - whole);
}

}  // namespace

void Track::add(const proto::Anchor& anchor, bool teleported, std::optional<double> drawn_tick) {
  const bool late =
      drawn_tick && !empty() && !teleported && ticks_after(anchor, *drawn_tick) > -kBlendTicks;
  const glm::vec3 drawn = late ? position(*drawn_tick) : glm::vec3();
  newest_ = (newest_ + 1) % kKept;
  count_ += count_ < kKept ? 1 : 0;
  anchors_[newest_] = anchor;
  teleported_[newest_] = teleported;
  if (teleported) mend_ = glm::vec3(0);
  if (!late) return;
  mend_ = drawn - follow(*drawn_tick);
  mend_tick_ = *drawn_tick;
}

int Track::steps_back_to(double tick) const {
  int steps = 0;
  while (steps + 1 < count_ && ticks_after(anchors_[index(steps)], tick) < 0) ++steps;
  return steps;
}

glm::vec3 Track::position(double tick) const {
  const double share = std::clamp(1 - (tick - mend_tick_) / kMendTicks, 0.0, 1.0);
  return follow(tick) + mend_ * static_cast<float>(share);
}

glm::vec3 Track::follow(double tick) const {
  const int steps = steps_back_to(tick);
  const proto::Anchor& from = anchors_[index(steps)];
  const double ticks = std::max(ticks_after(from, tick), 0.0);
  const glm::vec3 position = proto::position_after(from, static_cast<float>(ticks));
  if (steps == 0 || teleported_[index(steps - 1)]) return position;

  const proto::Anchor& to = anchors_[index(steps - 1)];
  const double span = std::max(proto::ticks_since(from, to.tick), 1);
  const double share = 1 - (span - ticks) / std::min(span, kBlendTicks);
  const glm::vec3 gap = proto::position_after(to, 0) - proto::position_at(from, to.tick);
  return position + gap * static_cast<float>(std::clamp(share, 0.0, 1.0));
}

float Track::heading_rad(double tick) const {
  return proto::heading_rad(anchors_[index(steps_back_to(tick))]);
}

}  // namespace townsfolk::client
