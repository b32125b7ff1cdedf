#include "server/host/pacing/retiming.h"

namespace townsfolk::host {

proto::Anchor Retiming::anchor(const proto::Anchor& in_town) const {
  proto::Anchor retimed = in_town;
  retimed.tick = static_cast<std::uint32_t>(stream_tick);
  if (!in_town.moving()) return retimed;
  const auto ticks = static_cast<float>(proto::ticks_since(in_town, town_tick));
  for (int axis = 0; axis < 3; ++axis) {
    const int velocity = in_town.velocity_mm_per_tick[axis];
    retimed.position_cm[axis] += proto::round_to_int(static_cast<float>(velocity) * ticks / 10);
    retimed.velocity_mm_per_tick[axis] = static_cast<std::int16_t>(
        std::clamp(velocity * static_cast<int>(town_ticks_per_tick), -INT16_MAX, INT16_MAX));
  }
  if (!retimed.moving()) {
    retimed.heading =
        proto::round_to_int(proto::heading_rad(in_town) / proto::kHeadingStepRad) & 127;
  }
  return retimed;
}

void Retiming::apply(proto::Changes& changes) const {
  // The two counts are equal in a town whose pace has never changed.
  if (changes.tick == stream_tick && town_tick == stream_tick && town_ticks_per_tick == 1) return;
  changes.tick = stream_tick;
  for (proto::AnchorChange& change : changes.anchors) change.anchor = anchor(change.anchor);
  for (proto::DoingChange& change : changes.doings) {
    change.doing.activity_start += stream_tick - town_tick;
  }
  for (proto::Appearance& one : changes.appeared) {
    one.anchor = anchor(one.anchor);
    one.doing.activity_start += stream_tick - town_tick;
  }
}

}  // namespace townsfolk::host
